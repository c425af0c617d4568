import { onThemeChange, read } from "falcon/dom.js";
import { asText, colour, plot } from "falcon/plot.js";

const PARTS = { train: ["Training", "accent"], valid: ["Validation", "highlight"], test: ["Test", "faint"] };
const MAX_CLASSES = 40;

const shortened = (text) => asText(text.length > 26 ? `${text.slice(0, 25)}…` : text);

function drawClasses(target, rows) {
  const size = (row) => row.train + row.valid + row.test;
  const isCut = rows.length > MAX_CLASSES;
  const shown = isCut ? rows.toSorted((a, b) => size(b) - size(a)).slice(0, MAX_CLASSES) : rows;
  const places = shown.map((_, place) => place);
  const traces = Object.entries(PARTS).map(([part, [name, tone]]) => ({
    name,
    type: "bar",
    x: places,
    y: shown.map((row) => row[part]),
    marker: { color: colour(tone) },
    hovertemplate: "%{y:,}",
  }));
  const xaxis = {
    title: { text: isCut ? `The ${MAX_CLASSES} largest classes` : "Class" },
    tickvals: places,
    ticktext: shown.map((row) => shortened(row.label)),
  };
  const legend = { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" };
  plot(target, traces, xaxis, { title: { text: "Examples" } }, { barmode: "stack", legend });
}

function drawHistogram(target, { of, unit, x, y }) {
  const trace = { type: "bar", x, y, marker: { color: colour("accent") }, hovertemplate: "%{x}: %{y:,}<extra></extra>" };
  const xaxis = { title: { text: asText(of) }, type: typeof x[0] === "string" ? "category" : "linear" };
  plot(target, [trace], xaxis, { title: { text: unit } }, { bargap: 0.08 });
}

function drawAll() {
  document.querySelectorAll("#classes").forEach((target) => drawClasses(target, read("class-counts")));
  const histograms = read("histograms") || [];
  document.querySelectorAll(".histogram").forEach((target, n) => drawHistogram(target, histograms[n]));
}

drawAll();
onThemeChange(drawAll);
