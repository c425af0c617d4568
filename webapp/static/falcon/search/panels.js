/**
 * Redraws the parts of the page that are out of date, one at a time. The browser often shares its
 * cores with the training, so while a search runs, a costly part rests between drawings, and for
 * longer while it is out of view.
 */
import { byId } from "falcon/dom.js";
import { Unanswered, get, isOpen } from "falcon/search/state.js";
import { counted } from "falcon/search/words.js";

const [POLL_MS, RETRY_MS, UNSEEN_MS] = [600, 3000, 15000];
const panels = new Map();
const watcher = new IntersectionObserver((entries) => {
  entries.forEach(({ target, isIntersecting }) => (panels.get(target).isNear = isIntersecting));
  wake();
});

/** `needs` names the changes that outdate it. `draw` may return what to say in its place. */
export function panel(id, needs, restMs, draw) {
  const element = byId(id);
  panels.set(element, { element, needs, restMs, draw, isStale: true, drawnAt: -Infinity });
  watcher.observe(element);
}

/** One whose content a worker provides. */
export function insightPanel(id, topic, restMs, draw) {
  const fetched = async (own) => {
    const { content, basis, pending, waiting, error } = await get(`insight/${topic}`);
    if (pending) setTimeout(() => outdate(id), waiting ? RETRY_MS : POLL_MS);
    if (!Object.keys(content).length) return pending ? waiting ?? "Being worked out…" : error ?? own.element.dataset.empty;
    own.remark = pending && topic !== "diagnosis" ? `From ${counted(basis, "trial")} so far.` : "";
    own.content.hidden = false; // a chart takes its size from it
    return draw(content);
  };
  panel(id, ["trials", "status", id], restMs, fetched);
}

export function hurry(id) {
  panels.get(byId(id)).drawnAt = -Infinity;
  wake();
}

export function outdate(...changes) {
  panels.forEach((each) => (each.isStale ||= !changes.length || changes.some((change) => each.needs.includes(change))));
  wake();
}

function wake() {
  for (const each of panels.values()) {
    if (!each.isStale || each.isBusy || document.hidden) continue;
    const rest = isOpen() ? (each.isNear ? each.restMs : UNSEEN_MS) : 0;
    clearTimeout(each.timer);
    each.timer = setTimeout(redraw, Math.max(0, each.drawnAt + rest - performance.now()), each);
  }
}

async function redraw(each) {
  const note = each.element.querySelector(".note");
  each.content = each.element.querySelector(".content");
  Object.assign(each, { isStale: false, isBusy: true });
  if (each.content && !each.needs.includes(each.element.id)) each.content.hidden = false;
  try {
    const said = await each.draw(each);
    if (note) note.textContent = typeof said === "string" ? said : each.remark ?? "";
    if (each.content) each.content.hidden = typeof said === "string";
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    setTimeout(outdate, RETRY_MS, each.needs.at(-1));
  } finally {
    Object.assign(each, { isBusy: false, drawnAt: performance.now() });
    wake();
  }
}

document.addEventListener("visibilitychange", wake);
