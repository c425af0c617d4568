import { colour, titled } from "falcon/plot.js";
import { trialChart } from "falcon/search/scatter.js";
import { bestOf, search } from "falcon/search/state.js";

const MAX_CURVES = 40;
const runOf = (curve) => search.trials[curve.trial].runs.find((run) => run.stage === curve.stage);
const isRunning = (curve) => runOf(curve)?.status === "running";

/** One trace a group, with gaps between its curves, redraws far faster than one a curve. */
function lines(name, curves, line) {
  const points = curves.flatMap((curve) => [...curve.points.map((point) => [...point, curve.trial]), []]);
  return {
    name,
    line,
    x: points.map((point) => point[0]),
    y: points.map((point) => point[2]),
    customdata: points.map((point) => point[3]),
    mode: curves.some((curve) => curve.points.length === 1 && !isRunning(curve)) ? "lines+markers" : "lines",
    hovertemplate: "Trial %{customdata}, epoch %{x}: %{y:.4f}<extra></extra>",
  };
}

export function drawCurves() {
  const [{ curves }, leader] = [search, bestOf()];
  const isBest = (curve) => curve.trial === leader?.number && !curve.stage.startsWith("rerun") && runOf(curve)?.score === leader.score;
  const best = curves.findLast(isBest);
  const traces = [
    lines("Others", curves.filter((curve) => !isRunning(curve) && curve !== best).slice(-MAX_CURVES), { color: colour("faint"), width: 1 }),
    lines(`Best: trial ${best?.trial}`, best ? [best] : [], { color: colour("accent"), width: 2.5 }),
    lines("Training now", curves.filter(isRunning), { color: colour("highlight"), width: 2 }),
  ];
  const last = Math.max(0, ...curves.map(({ points }) => points.at(-1)?.[0] ?? 0));
  const xaxis = titled("Epoch", !last ? { range: [0, 30] } : last < 10 && { dtick: 1 });
  return trialChart("curves", traces, xaxis, titled(`Validation ${search.metric}`, !last && { range: [0, 1] }), { showlegend: true });
}
