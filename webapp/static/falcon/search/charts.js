/** Plotly takes most of a second to start, so it is loaded once the rest of the page works. */
import { byId, html } from "falcon/dom.js";
import { plot } from "falcon/plot.js";
import { words } from "falcon/search/words.js";

let loading;

export async function chart(target, ...rest) {
  loading ??= new Promise((onload, onerror) => document.head.append(html("script", { src: byId("plotly").href, onload, onerror })));
  await loading;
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
