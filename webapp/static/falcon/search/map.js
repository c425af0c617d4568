/** The t-SNE map of the meta-GNN's embeddings. */
import { byId, html } from "falcon/dom.js";
import { asText, colour, scoreScale, seriesColour, titled } from "falcon/plot.js";
import { position, valuesOf, varied } from "falcon/search/designs.js";
import { trialChart } from "falcon/search/scatter.js";
import { search, shading } from "falcon/search/state.js";
import { scoreText, valueText, words } from "falcon/search/words.js";

const choice = byId("map-colour");
choice.append(html("option", { value: "" }, "By score"), ...varied.map(({ name }) => html("option", { value: name }, `By ${words(name)}`)));

const scoreOf = (point) => search.trials[point.trial]?.score ?? point.predicted;

function trace(name, points, marker) {
  const size = points.map((point) => (point.trial === null ? 5 : search.trials.length > 100 ? 8 : 12));
  return {
    name: asText(name),
    x: points.map(({ x }) => x),
    y: points.map(({ y }) => y),
    customdata: points.map(({ trial }) => trial),
    text: points.map((point) => `${point.trial === null ? "Predicted" : `Trial ${point.trial}`}: ${scoreText(scoreOf(point))}`),
    hoverinfo: "text",
    mode: "markers",
    marker: { size, opacity: 1, line: { color: colour("faint"), width: 0.5 }, ...marker },
  };
}

function graded(title, points, shareOf, ends) {
  const colorbar = { title: { text: asText(title), side: "right" }, tickvals: [0, 1], ticktext: ends.map(asText), thickness: 10, outlinewidth: 0 };
  return [trace(title, points, { color: points.map(shareOf), colorscale: scoreScale(), cmin: 0, cmax: 1, colorbar })];
}

function traces(points, dimension) {
  if (!dimension) {
    const shadeOf = shading();
    return graded(`Validation ${search.metric}`, points, (point) => shadeOf(scoreOf(point)), ["worst", "best"]);
  }
  const { name } = dimension;
  if (dimension.choice) {
    const having = (value) => points.filter(({ design }) => design[name] === value);
    return [...dimension.choice, undefined].map((value, n) => trace(valueText(value), having(value), { color: seriesColour(n), symbol: n % 5 }));
  }
  const values = dimension.range ?? valuesOf(dimension);
  const present = points.filter(({ design }) => name in design);
  return graded(words(name), present, ({ design }) => position(dimension, design[name]), [values[0], values.at(-1)].map(valueText));
}

export function drawMap(content) {
  choice.onchange = () => drawMap(content);
  const dimension = varied.find(({ name }) => name === choice.value);
  const axis = (title) => titled(title, { showticklabels: false, showgrid: false });
  const showlegend = Boolean(dimension?.choice);
  return trialChart("map", traces(content.points.toReversed(), dimension), axis("t-SNE 1"), axis("t-SNE 2"), { showlegend });
}
