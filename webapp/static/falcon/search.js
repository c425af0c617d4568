import { drawCurves, drawScores } from "./charts.js";
import { follow } from "./feed.js";

const REDRAW_MS = 400;
const HEARTBEAT_MS = 2000; // the clock and the reason for waiting change without any event

const byId = (id) => document.getElementById(id);
const page = byId("search").dataset;
const runs = new Map();
let ended = false;
let online = true;
let scheduled = false;

function apply(event) {
  const key = `${event.trial} ${event.stage}`;
  const run = runs.get(key);
  if (event.type === "trial_started") {
    runs.set(key, { trial: event.trial, full: event.stage === "full", points: [], running: true });
  } else if (event.type === "epochs") {
    // A training that runs out of memory starts again from its first epoch.
    for (const point of event.points) run.points.splice(point[0] - 1, Infinity, point);
  } else if (run) {
    Object.assign(run, { running: false, score: event.score });
  } else if (event.type === "status" && !["queued", "running"].includes(event.status)) {
    ended = true;
    runs.forEach((each) => (each.running = false));
    stop();
  }
}

function drawCharts() {
  drawScores(byId("scores"), [...runs.values()], page);
  drawCurves(byId("curves"), [...runs.values()], page);
}

async function refresh() {
  const url = `${page.live}?status=${byId("status").textContent}`;
  await htmx.ajax("GET", url, { source: "#search", swap: "none" }).catch(() => {});
}

function scheduleRedraw(delay = REDRAW_MS) {
  if (scheduled) return;
  scheduled = true;
  setTimeout(() => {
    scheduled = false;
    drawCharts();
    if (online) refresh();
  }, delay);
}

const stop = follow(page.socket, {
  onEvent(event) {
    apply(event);
    scheduleRedraw();
  },
  onConnection(open) {
    online = open;
    byId("offline").hidden = open;
  },
});

scheduleRedraw(50);
setInterval(() => ended || scheduleRedraw(), HEARTBEAT_MS);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
