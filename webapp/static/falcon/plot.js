export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Draws, or redraws, a chart in the colours of the page. */
export function plot(target, traces, xaxis, yaxis, more) {
  const axis = { gridcolor: colour("line"), zeroline: false, automargin: true };
  const layout = {
    xaxis: { ...axis, showgrid: false, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    font: { color: colour("muted"), family: getComputedStyle(document.body).fontFamily },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    margin: { t: 30, r: 8, b: 40, l: 50 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    hovermode: "closest",
    uirevision: "keep the reader's zoom",
    ...more,
  };
  Plotly.react(target, traces, layout, { displayModeBar: false, responsive: true });
}
