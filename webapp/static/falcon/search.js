import { drawCurves, drawScores } from "./charts.js";
import { follow } from "./feed.js";

// The browser often shares its cores with the training, so it redraws sparingly.
const REDRAW_MS = 2000;
const PROMPT_MS = 30;

const byId = (id) => document.getElementById(id);
const page = byId("search").dataset;
const runs = new Map();
const stale = new Set([drawScores, drawCurves]);
let ended = false;
let online = true;
let hasPoints = false;
let timer;

function apply(event) {
  const key = `${event.trial} ${event.stage}`;
  const run = runs.get(key);
  stale.add(drawCurves);
  if (event.type === "trial_started") {
    const [full, rerun] = [event.stage === "full", event.stage.startsWith("rerun")];
    runs.set(key, { trial: event.trial, full, rerun, points: [], running: true });
  } else if (event.type === "epochs") {
    // A training that runs out of memory starts again from its first epoch.
    for (const point of event.points) {
      while (run.points.at(-1)?.[0] >= point[0]) run.points.pop();
      run.points.push(point);
    }
  } else if (run) {
    Object.assign(run, { running: false, score: event.score, loss: event.loss });
    stale.add(drawScores);
  } else if (event.type === "status" && !["queued", "running"].includes(event.status)) {
    ended = true;
    runs.forEach((each) => (each.running = false));
    stop();
  }
}

function redraw() {
  if (!ended) redrawIn(REDRAW_MS); // the clock and the reason for waiting change without events
  if (document.hidden) return;
  const url = `${page.live}?status=${byId("status").textContent}`;
  if (online) htmx.ajax("GET", url, { source: "#search", swap: "none" }).catch(() => {});
  stale.forEach((draw) => draw([...runs.values()], page));
  stale.clear();
}

function redrawIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(redraw, delay);
}

const stop = follow(page.socket, {
  onEvent(event) {
    apply(event);
    if (event.type === "status" || (event.points && !hasPoints)) redrawIn(PROMPT_MS);
    hasPoints ||= Boolean(event.points);
  },
  onConnection(open) {
    online = open;
    byId("offline").hidden = open;
  },
});

redrawIn(PROMPT_MS);
document.addEventListener("visibilitychange", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  stale.add(drawScores).add(drawCurves);
  redraw();
});
