/** Plotly holds the page up for as much as a second as it starts, so in a long or running search that waits until a chart is in view. */
import { byId, html } from "falcon/dom.js";
import { plot } from "falcon/plot.js";
import { isOpen, search } from "falcon/search/state.js";
import { words } from "falcon/search/words.js";

const UNSEEN_MS = isOpen() ? 30000 : Math.min(2000, 2 * search.trials.length);
let wanted;
let turn = new Promise((resolve) => (wanted = resolve)).then(
  () => new Promise((onload, onerror) => document.head.append(html("script", { src: byId("plotly").href, onload, onerror }))),
);
const watcher = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && wanted());
setTimeout(wanted, UNSEEN_MS);
export const loadCharts = () => wanted();

/** Charts take turns, and the reader gets one between any two. */
export async function chart(target, ...rest) {
  watcher.observe(target);
  await (turn = turn.then(() => new Promise((resolve) => setTimeout(resolve, 20))));
  return plot(target, ...rest);
}

/** A bar for each share, the largest first. */
export function bars(shares) {
  const rows = Object.entries(shares).sort(([, a], [, b]) => b - a);
  const row = ([name, share]) => [
    html("span", {}, words(name)),
    html("div", {}, html("i", { style: `width: ${(100 * share) / rows[0][1]}%` })),
    html("span", { class: "number" }, `${Math.round(100 * share)}%`),
  ];
  return html("div", { class: "bars" }, rows.flatMap(row));
}
