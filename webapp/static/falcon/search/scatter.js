/** The charts with a point for each trial. */
import { byId } from "falcon/dom.js";
import { colour, titled } from "falcon/plot.js";
import { chart } from "falcon/search/charts.js";
import { betterFirst, hasScore, search } from "falcon/search/state.js";
import { openTrial, trialButton } from "falcon/search/trial.js";

const MAX_FRONT = 20;
const scoreAxis = (more) => titled(`Validation ${search.metric}`, more);

/** Each point is [x, y, trial]. */
function points(name, rows, marker, more) {
  const [x, y, customdata] = [0, 1, 2].map((column) => rows.map((row) => row[column]));
  const hovertemplate = "Trial %{customdata}: %{y:.4f}<extra></extra>";
  const size = rows.length > 200 ? 4 : 8;
  return { name, x, y, customdata, mode: "markers", marker: { size, ...marker }, hovertemplate, ...more };
}

/** A click on a point opens its trial. */
export async function trialChart(id, ...rest) {
  const target = await chart(byId(id), ...rest);
  target.removeAllListeners("plotly_click");
  target.on("plotly_click", ({ points: [{ customdata }] }) => Number.isInteger(customdata) && openTrial(customdata));
}

export function drawScores() {
  const scored = search.trials.filter(hasScore);
  const of = (stage) =>
    scored.flatMap(({ number, runs }) =>
      runs.filter((run) => run.stage.startsWith(stage) && run.score !== null).map((run) => [number, run.score, number]),
    );
  let best = -Infinity;
  const record = scored.map(({ number, score }) => [number, search.sign * (best = Math.max(best, search.sign * score))]);
  const traces = [
    points("Best so far", record, {}, { mode: "lines", line: { shape: "hv", color: colour("accent") }, hoverinfo: "skip", hovertemplate: "" }),
    points("Warm-up", of("warmup"), { color: colour("faint") }),
    points("Full training", of("full"), { color: colour("highlight"), size: 9, symbol: "diamond" }),
    points("Rerun", of("rerun"), { color: colour("highlight"), size: 9, symbol: "circle-open" }),
  ];
  const count = Math.max(search.budget ?? 10, search.trials.length);
  const xaxis = titled("Trial", { range: [-0.7, count - 0.3], ...(count < 10 && { dtick: 1 }) });
  return trialChart("scores", traces, xaxis, scoreAxis(scored.length ? {} : { range: [0, 1] }), { showlegend: true });
}

export function drawForecasts() {
  const known = search.trials.filter((trial) => hasScore(trial) && trial.reason.predicted != null);
  if (!known.length) return "No scored trial was chosen by a prediction.";
  const rows = known.map((trial) => [trial.reason.predicted, trial.warmup_score, trial.number]);
  const ends = [Math.min, Math.max].map((end) => end(...rows.map(([x]) => x)));
  const array = known.length > 100 ? [] : known.map((trial) => trial.reason.uncertainty ?? 0);
  const traces = [
    { name: "As predicted", x: ends, y: ends, mode: "lines", line: { color: colour("faint"), dash: "dot" }, hoverinfo: "skip" },
    points("Trial", rows, { color: colour("accent") }, { error_x: { array, color: colour("line"), width: 0 } }),
  ];
  return trialChart("forecast", traces, titled(`Predicted ${search.metric}`), titled(`Warm-up ${search.metric}`));
}

/** The front holds the designs that no cheaper one matches. */
export function drawFront(id, costOf, title) {
  const known = search.trials.filter((trial) => hasScore(trial) && costOf(trial));
  if (!known.length) return "No design has a score.";
  const front = [];
  for (const trial of known.toSorted((a, b) => costOf(a) - costOf(b) || betterFirst(a, b))) {
    if (!front.length || search.sign * (trial.score - front.at(-1).score) > 0) front.push(trial);
  }
  const rows = (trials) => trials.map((trial) => [costOf(trial), trial.score, trial.number]);
  const line = { shape: "hv", color: colour("accent"), width: 1.5 };
  const traces = [
    points("Others", rows(known.filter((trial) => !front.includes(trial))), { color: colour("faint") }),
    points("Pareto front", rows(front), { color: colour("accent"), size: 10 }, { mode: "lines+markers", line }),
  ];
  const buttons = front.slice(-MAX_FRONT).flatMap((trial, n) => [n ? ", " : "", trialButton(trial.number)]);
  byId(id).nextElementSibling.replaceChildren("On the front: ", ...buttons, ". Open any trial to have it trained fully.");
  return trialChart(id, traces, titled(title, { type: "log", minorloglabels: "complete", nticks: 6 }), scoreAxis(), { showlegend: true });
}
