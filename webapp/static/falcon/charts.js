import { colour, plot } from "./plot.js";

const MAX_CURVES = 40;

function draw(id, traces, xaxis, metric) {
  const yaxis = { title: { text: `Validation ${metric}`, standoff: 10 } };
  if (!traces.some((trace) => trace.y.some(Number.isFinite))) yaxis.range = [0, 1];
  plot(id, traces, xaxis, yaxis, { showlegend: true });
}

/** By score, which times the sign is better if higher, then by loss, then the earliest trial. */
function bestOf(runs, sign) {
  const scored = runs.filter((run) => run.score !== undefined && !run.rerun);
  return scored.sort(
    (a, b) => sign * (b.score - a.score) || a.loss - b.loss || a.trial - b.trial || b.full - a.full,
  )[0];
}

export function drawScores(runs, { metric, budget, sign }) {
  const ended = runs.filter((run) => run.score !== undefined).sort((a, b) => a.trial - b.trial);
  const scored = ended.filter((run) => !run.rerun);
  const markers = (name, chosen, marker) => ({
    name,
    marker,
    x: chosen.map((run) => run.trial),
    y: chosen.map((run) => run.score),
    mode: "markers",
    hovertemplate: "Trial %{x}: %{y:.4f}<extra></extra>",
  });
  let best = -Infinity;
  const record = {
    name: "Best so far",
    x: scored.map((run) => run.trial),
    y: scored.map((run) => sign * (best = Math.max(best, sign * run.score))),
    mode: "lines",
    line: { shape: "hv", color: colour("accent"), width: 2 },
    hoverinfo: "skip",
  };
  const traces = [
    record,
    markers("Warm-up", scored.filter((run) => !run.full), { color: colour("faint"), size: 7 }),
    markers("Full training", scored.filter((run) => run.full), {
      color: colour("highlight"),
      size: 9,
      symbol: "diamond",
    }),
    markers("Rerun", ended.filter((run) => run.rerun), {
      color: colour("highlight"),
      size: 9,
      symbol: "circle-open",
    }),
  ];
  const count = Number(budget) || Math.max(10, (scored.at(-1)?.trial ?? 0) + 1);
  const xaxis = { title: { text: "Trial" }, range: [-0.7, count - 0.3] };
  draw("scores", traces, count < 10 ? { ...xaxis, dtick: 1 } : xaxis, metric);
}

export function drawCurves(runs, { metric, sign }) {
  const best = bestOf(runs, sign);
  // One trace a group, with gaps between its runs, redraws far faster than one a run.
  const lines = (name, chosen, line) => {
    const points = chosen.flatMap((run) => [...run.points.map((p) => [...p, run.trial]), []]);
    return {
      name,
      line,
      x: points.map((point) => point[0]),
      y: points.map((point) => point[2]),
      customdata: points.map((point) => point[3]),
      mode: chosen.some((run) => run.points.length === 1 && !run.running) ? "lines+markers" : "lines",
      hovertemplate: "Trial %{customdata}, epoch %{x}: %{y:.4f}<extra></extra>",
    };
  };
  const earlier = runs.filter((run) => !run.running && run !== best).slice(-MAX_CURVES);
  const traces = [
    lines("Others", earlier, { color: colour("faint"), width: 1 }),
    lines(`Best: trial ${best?.trial}`, best ? [best] : [], { color: colour("accent"), width: 2.5 }),
    lines("Training now", runs.filter((run) => run.running), { color: colour("highlight"), width: 2 }),
  ];
  const empty = !runs.some((run) => run.points.length);
  const short = !empty && runs.every((run) => run.points.every((point) => point[0] < 10));
  const xaxis = { title: { text: "Epoch" }, range: empty ? [0, 30] : undefined };
  draw("curves", traces, short ? { ...xaxis, dtick: 1 } : xaxis, metric);
}
