const MAX_CURVES = 40;

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function draw(id, traces, xaxis, metric) {
  const axis = { gridcolor: colour("line"), zeroline: false, automargin: true };
  const layout = {
    xaxis: { ...axis, showgrid: false, ...xaxis },
    yaxis: { ...axis, title: { text: `Validation ${metric}`, standoff: 10 } },
    font: { color: colour("muted"), family: getComputedStyle(document.body).fontFamily },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    showlegend: true,
    margin: { t: 30, r: 8, b: 40, l: 50 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    hovermode: "closest",
    uirevision: "keep the reader's zoom",
  };
  if (!traces.some((trace) => trace.y.some(Number.isFinite))) layout.yaxis.range = [0, 1];
  Plotly.react(id, traces, layout, { displayModeBar: false, responsive: true });
}

/** The run with the highest score; of equals, that of the earliest trial. */
function bestOf(runs) {
  const scored = runs.filter((run) => run.score !== undefined);
  return scored.sort((a, b) => b.score - a.score || a.trial - b.trial || b.full - a.full)[0];
}

export function drawScores(runs, { metric, budget }) {
  const scored = runs.filter((run) => run.score !== undefined).sort((a, b) => a.trial - b.trial);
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
    y: scored.map((run) => (best = Math.max(best, run.score))),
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
  ];
  const xaxis = { title: { text: "Trial" }, range: [-0.7, budget - 0.3] };
  draw("scores", traces, budget < 10 ? { ...xaxis, dtick: 1 } : xaxis, metric);
}

export function drawCurves(runs, { metric }) {
  const best = bestOf(runs);
  // One trace a group, with gaps between its runs, redraws far faster than one a run.
  const lines = (name, chosen, line) => {
    const points = chosen.flatMap((run) => [...run.points.map((p) => [...p, run.trial]), []]);
    return {
      name,
      line,
      x: points.map((point) => point[0]),
      y: points.map((point) => point[2]),
      customdata: points.map((point) => point[3]),
      mode: "lines",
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
  draw("curves", traces, { title: { text: "Epoch" }, range: empty ? [0, 30] : undefined }, metric);
}
