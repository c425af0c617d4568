/** Where the delivered model is right and wrong. */
import { byId, html, table } from "falcon/dom.js";
import { asText, colour, seriesColour, titled } from "falcon/plot.js";
import { chart } from "falcon/search/charts.js";
import { count, shade } from "falcon/search/words.js";

export function drawDiagnosis({ confusion, roc, residuals, mistakes }) {
  byId("confusion-part").hidden = !confusion;
  byId("confusion-part").parentNode.className = confusion ? "columns" : "";
  byId("fit-title").textContent = confusion ? "ROC" : "Residuals on the test part";
  byId("mistakes").replaceChildren(...(mistakes ? [html("h2", { class: "spaced" }, "The test examples that it gets most wrong"), listed(mistakes)] : []));
  if (!confusion) return drawResiduals(residuals);
  byId("confusion").replaceChildren(matrix(confusion));
  const traces = roc.map(({ name, area, x, y }, n) => ({ name: `${asText(name.slice(0, 24))} (${area.toFixed(3)})`, x, y, mode: "lines", line: { color: seriesColour(n) } }));
  const chance = { x: [0, 1], y: [0, 1], mode: "lines", line: { color: colour("faint"), dash: "dot" }, showlegend: false, hoverinfo: "skip" };
  const legend = { x: 1, xanchor: "right", y: 0, yanchor: "bottom", bgcolor: colour("card") };
  return chart(byId("fit"), [chance, ...traces], titled("False positive rate"), titled("True positive rate"), { legend, showlegend: true });
}

/** Shaded by the share of the true class. */
function matrix({ labels, counts }) {
  const isNumbered = labels.join("").length > 30; // or the names would push the columns apart
  const row = (cells, n) => {
    const total = cells.reduce((a, b) => a + b) || 1;
    const cell = (each) => html("td", each ? { style: `background: ${shade(each / total)}`, class: each / total > 0.55 && "on-strong" } : {}, count(each));
    return html("tr", {}, html("th", { scope: "row", title: labels[n] }, isNumbered && `${n + 1}. `, labels[n]), cells.map(cell));
  };
  const top = html("tr", {}, html("th"), html("th", { colspan: labels.length }, "Predicted class"));
  const heads = html("tr", {}, html("th", {}, "True class"), labels.map((label, n) => html("th", { title: label }, isNumbered ? n + 1 : label)));
  return html("table", { class: "matrix" }, html("thead", {}, top, heads), html("tbody", {}, counts.map(row)));
}

function drawResiduals(series) {
  const choice = byId("target");
  if (!choice.length) choice.append(...series.map(({ name }) => html("option", {}, name)));
  Object.assign(choice, { hidden: series.length < 2, onchange: () => drawResiduals(series) });
  const { name, x, y } = series[choice.selectedIndex];
  const trace = { x, y, mode: "markers", marker: { color: colour("accent"), opacity: 0.6 }, hovertemplate: "%{x:.4g}: %{y:+.4g}<extra></extra>" };
  const yaxis = titled("Actual less predicted", { zeroline: true, zerolinecolor: colour("faint") });
  return chart(byId("fit"), [trace], titled(`Predicted ${name.length > 24 ? "value" : name}`), yaxis);
}

function listed(mistakes) {
  if (!mistakes.length) return html("p", { class: "hint" }, "It gets none wrong.");
  const guess = ({ predicted, confidence }) => (confidence === null ? predicted : `${predicted} (${Math.round(100 * confidence)}% sure)`);
  if (!mistakes.some(({ picture }) => picture)) {
    const rows = mistakes.map((each) => [each.id, each.actual, guess(each)]);
    return html("div", { class: "scroll", tabindex: 0 }, table(["Example", "Actual", "Predicted"], rows));
  }
  const line = (tag, text) => html(tag, { title: text, class: tag === "span" && "hint" }, text);
  const figure = (each) =>
    html("figure", {}, each.picture && html("img", { src: each.picture, alt: each.id }),
      html("figcaption", {}, line("strong", `Actual ${each.actual}`), line("div", `Said ${guess(each)}`), line("span", each.id)));
  return html("div", { class: "gallery" }, mistakes.map(figure));
}
