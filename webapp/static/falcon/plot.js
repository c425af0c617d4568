export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
export const seriesColour = (place) => colour("series").split(" ").at(place % 7);
export const scoreScale = () => [[0, colour("worst")], [1, colour("best")]];

/** Plotly would read tags and entities in a user's text. */
export const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
export const titled = (text, more) => ({ title: { text: asText(text), standoff: 10 }, ...more });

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
  return Plotly.react(target, traces, layout, { displayModeBar: false, responsive: true, showTips: false });
}
