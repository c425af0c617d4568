/** Plotly's own parallel coordinates need WebGL, and cannot be clicked. */
import { byId, svg } from "falcon/dom.js";
import { position, valuesOf, varied } from "falcon/search/designs.js";
import { filtered, toggleTerm } from "falcon/search/filter.js";
import { betterFirst, hasScore, search, shading } from "falcon/search/state.js";
import { hideTip, showTrialTip } from "falcon/search/tip.js";
import { openTrial } from "falcon/search/trial.js";
import { capital, scoreText, shade, valueText, words } from "falcon/search/words.js";

const [TOP, BOTTOM, SIDE, LEAST_GAP] = [40, 14, 50, 84];
const [MAX_TICKS, MAX_LINES, SPREAD] = [8, 400, 5];
const canvas = byId("parallel");

function axisOf(dimension) {
  const all = dimension.range ?? valuesOf(dimension);
  const ticks = all.filter((_, n) => n % Math.ceil(all.length / MAX_TICKS) === 0);
  const term = (value) => !dimension.range && `${dimension.name}=${valueText(value)}`;
  return {
    title: capital(words(dimension.name)),
    height: (trial) => position(dimension, trial.design[dimension.name]),
    ticks: ticks.map((value) => [position(dimension, value), valueText(value), term(value)]),
    isDiscrete: !dimension.range,
  };
}

export function drawParallel() {
  const [shadeOf, ranked] = [shading(), search.trials.filter(hasScore).sort(betterFirst)];
  const ticks = [0, 0.5, 1].map((share) => ranked[Math.floor(share * (ranked.length - 1))]).filter(Boolean);
  const score = { title: "Score, by rank", height: (trial) => shadeOf(trial.score) };
  const axes = [...varied.map(axisOf), { ...score, ticks: ticks.map((t) => [shadeOf(t.score), scoreText(t.score)]) }];
  canvas.style.minWidth = `${LEAST_GAP * axes.length}px`;
  const x = (n) => SIDE + (n * (canvas.clientWidth - 2 * SIDE)) / (axes.length - 1 || 1);
  const y = (share) => TOP + (1 - share) * (canvas.clientHeight - TOP - BOTTOM);

  const line = (trial) => {
    // Lines through the same value fan out by score, so that its good and bad ones can be told apart.
    const lift = ({ isDiscrete }) => (isDiscrete ? SPREAD * (2 * shadeOf(trial.score) - 1) : 0);
    const points = axes.map((axis, n) => [x(n), y(axis.height(trial)) - lift(axis)]).filter(([, y]) => y >= 0);
    const style = `stroke: ${shade(shadeOf(trial.score))}`;
    return svg("polyline", { points, style, "data-trial": trial.number, class: trial === ranked[0] && "winner" });
  };
  const axis = ({ title, ticks }, n) => [
    svg("line", { x1: x(n), x2: x(n), y1: y(1) - SPREAD, y2: y(0) + SPREAD }),
    svg("text", { x: x(n), y: 12, class: "title" }, title),
    ...ticks.map(([share, text, term]) =>
      svg("text", { x: x(n), y: y(share), "data-term": term }, text.length > 14 ? `${text.slice(0, 13)}…` : text),
    ),
  ];
  const chosen = filtered().filter(hasScore).sort(betterFirst);
  const lines = chosen.filter((_, n) => n % Math.ceil(chosen.length / MAX_LINES) === 0).reverse().map(line);
  canvas.replaceChildren(svg("svg", { width: "100%", height: "100%", role: "img" }, lines, axes.flatMap(axis)));
}

canvas.onpointerover = (event) => event.target.dataset.trial && showTrialTip(event, search.trials[event.target.dataset.trial]);
canvas.onpointerout = hideTip;
canvas.onclick = ({ target: { dataset } }) => {
  if (dataset.term) toggleTerm(dataset.term);
  if (dataset.trial) openTrial(Number(dataset.trial));
};
