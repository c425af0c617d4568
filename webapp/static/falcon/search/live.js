/** Keeps the page up to date with its search. */
import { byId } from "falcon/dom.js";
import { follow } from "falcon/feed.js";
import { loadCharts } from "falcon/search/charts.js";
import "falcon/search/page.js";
import { hurry, outdate } from "falcon/search/panels.js";
import { apply, bestOf, get, isOpen, search } from "falcon/search/state.js";
import { scoreText } from "falcon/search/words.js";

const [CLOCK_MS, PROMPT_MS] = [2000, 20];
const page = byId("search").dataset;
let online = true;
let timer;
let [asked, shown] = [0, 0];

function refreshIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

/** The clock, the workers and the reason for waiting change without events. */
async function refresh() {
  if (isOpen()) refreshIn(CLOCK_MS);
  if (!online || document.hidden) return;
  const own = ++asked;
  const fetched = fetch(`${page.live}?status=${byId("status").textContent}`);
  const text = await fetched.then((answer) => answer.ok && answer.text()).catch(() => {});
  if (!text && own === asked) refreshIn(CLOCK_MS);
  if (!text || own < shown) return; // a later answer has overtaken it
  shown = own;
  htmx.swap("#search", text, { swapStyle: "none" });
  showFigures();
}

/** These two cannot wait for the clock. */
function showFigures() {
  if (!isOpen()) return;
  const isOver = ({ status, ending }) => ["finished", "failed"].includes(status) || ending === "stopped";
  byId("trials").textContent = search.trials.filter(isOver).length;
  if (!search.members.length) byId("validation-score").textContent = scoreText(bestOf()?.score);
}

/** An end cancels trials, and settles the ensemble, without an event for each. */
async function conclude() {
  const { trials, members, status } = await get("snapshot");
  if (status === search.status) Object.assign(search, { trials, members });
  loadCharts();
  outdate();
}

follow(page.socket, search.seq, {
  onEvent(event) {
    const isFirstPoint = event.points && !search.curves.some(({ points }) => points.length);
    if (event.type === "supernet") return; // the figures at the top have it
    apply(event);
    if (event.state) showFigures();
    outdate(event.state ? "trials" : event.points ? "curves" : "status");
    if (isFirstPoint) hurry("curves");
    if (event.type !== "status") return;
    refreshIn(PROMPT_MS);
    if (!isOpen()) conclude();
  },
  onConnection(open) {
    online = open;
    byId("offline").hidden = open;
    if (open && asked) refreshIn(PROMPT_MS);
  },
});

refreshIn(byId("status").textContent === search.status ? CLOCK_MS : PROMPT_MS);
document.addEventListener("visibilitychange", refresh);
