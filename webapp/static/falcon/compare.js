import { byId, html, onThemeChange, read } from "falcon/dom.js";
import { asText, plot, seriesColour, titled } from "falcon/plot.js";

const AXES = { by_trials: "Trials", by_seconds: "Seconds" };
const DASHES = ["solid", "dash", "dot"];
const searches = read("searches");

function trace(search, axis) {
  const place = searches.indexOf(search);
  byId(`swatch-${search.id}`).style.background = seriesColour(place);
  return {
    name: asText(search.title),
    x: search[axis].map(([x]) => x),
    y: search[axis].map(([, y]) => y),
    mode: "lines+markers",
    marker: { size: 4 },
    line: { shape: "hv", color: seriesColour(place), dash: DASHES[Math.floor(place / 7) % 3] },
  };
}

/** Scores on different data cannot be compared, so each data set has its own charts. */
function draw() {
  byId("charts").replaceChildren();
  for (const group of Map.groupBy(searches, (search) => search.dataset).values()) {
    const row = byId("charts").appendChild(html("div", { class: "columns" }));
    for (const [axis, unit] of Object.entries(AXES)) {
      const chart = html("div", { class: "chart" });
      const title = html("h2", {}, `${group[0].dataset_name}, against ${unit.toLowerCase()}`);
      row.append(html("section", { class: "card" }, title, chart));
      const axes = [titled(unit, { rangemode: "tozero" }), titled(`Best validation ${group[0].metric}`)];
      requestAnimationFrame(() => plot(chart, group.map((each) => trace(each, axis)), ...axes, { showlegend: true }));
    }
  }
}

draw();
onThemeChange(draw);
