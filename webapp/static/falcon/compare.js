import { byId, html, onThemeChange, read } from "falcon/dom.js";
import { asText, plot, seriesColour, titled } from "falcon/plot.js";

const AXES = { by_trials: "Trials", by_seconds: "Seconds" };
const DASHES = ["solid", "dash", "dot"];
const [searches, groups] = [read("searches"), read("means")];
const hasSeeds = groups.some(({ ids }) => ids.length > 1);
const series = hasSeeds ? groups : searches;

function traces(each, axis) {
  const [place, points] = [series.indexOf(each), each[axis]];
  const color = seriesColour(place);
  for (const id of each.ids ?? [each.id]) byId(`swatch-${id}`).style.background = color;
  const along = (side, more) => ({ x: points.map(([x]) => x), y: points.map(([, y, margin]) => y + side * (margin ?? 0)), legendgroup: String(place), ...more });
  const edge = { mode: "lines", line: { shape: "hv", width: 0 }, showlegend: false, hoverinfo: "skip" };
  const line = { shape: "hv", color, dash: DASHES[Math.floor(place / 7) % 3] };
  const band = hasSeeds ? [along(-1, edge), along(1, { ...edge, fill: "tonexty", fillcolor: `${color}22` })] : [];
  return [...band, along(0, { name: asText(each.title ?? each.strategy), mode: points.length > 2 ? "lines" : "lines+markers", line })];
}

/** Round the means, which the wide intervals of few seeds would flatten. */
function range(group, axis) {
  const means = group.flatMap((each) => each[axis].map(([, mean]) => mean));
  const [low, high] = [Math.min(...means), Math.max(...means)];
  const room = 0.2 * (high - low) || 0.01;
  return [low - room, high + room];
}

/** Scores on different data cannot be compared, so each data set has its own charts. */
function draw() {
  byId("charts").replaceChildren();
  for (const group of Map.groupBy(series, (search) => search.dataset).values()) {
    const row = byId("charts").appendChild(html("div", { class: "columns" }));
    for (const [axis, unit] of Object.entries(AXES)) {
      const chart = html("div", { class: "chart" });
      const title = html("h2", {}, `${group[0].dataset_name}, against ${unit.toLowerCase()}`);
      row.append(html("section", { class: "card" }, title, chart));
      const axes = [titled(unit, { rangemode: "tozero" }), titled(`Best validation ${group[0].metric}`, hasSeeds && { range: range(group, axis) })];
      requestAnimationFrame(() => plot(chart, group.flatMap((each) => traces(each, axis)), ...axes, { showlegend: true }));
    }
  }
}

draw();
onThemeChange(draw);
