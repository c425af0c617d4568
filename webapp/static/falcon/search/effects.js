import { byId, html } from "falcon/dom.js";
import { asText, seriesColour, titled } from "falcon/plot.js";
import { bars, chart } from "falcon/search/charts.js";
import { varied } from "falcon/search/designs.js";
import { brief, capital, counted, words } from "falcon/search/words.js";

const TRACED = 5;

export function drawEffects({ effects, sentences }) {
  if (!effects.length) return "That needs at least eight scored trials that differ.";
  const none = "No choice has an effect that these results can tell from chance.";
  byId("sentences").replaceChildren(...(sentences.length ? sentences : [none]).map((text) => html("p", { class: sentences.length ? "notice running" : "notice" }, text)));
  const levels = effects.flatMap((effect) => effect.levels);
  const reach = Math.max(...levels.map(({ gain, margin }) => Math.abs(gain) + margin)) || 1;
  const percent = (gain) => `${(50 * gain) / reach}%`;
  const signed = (gain) => `${gain < 0 ? "−" : "+"}${Math.abs(gain).toFixed(Math.max(0, Math.min(8, 1 - Math.floor(Math.log10(reach)))))}`;
  const row = ({ label, trials, gain, margin }) => [
    html("span", { title: `${label}: ${counted(trials, "trial")}` }, label),
    html("div", { title: `${signed(gain)} ± ${brief(margin, 2)}` }, html("i", { style: `left: ${percent(reach + gain - margin)}; width: ${percent(2 * margin)}` })),
    html("span", { class: "number" }, signed(gain)),
  ];
  const multiple = ({ dimension, levels, is_clear }) =>
    html("div", { class: is_clear && "clear" }, html("h3", {}, capital(words(dimension))), html("div", { class: "intervals" }, levels.flatMap(row)));
  byId("levels").replaceChildren(...effects.map(multiple));
}

export function drawImportance({ importance, history, sentences }) {
  const names = varied.map(({ name }) => name).filter((name) => name in importance);
  if (!names.length || !history.length) return byId("importance").dataset.empty;
  const doubt = !sentences.length && html("p", { class: "hint" }, "No effect is proven yet, so this order may be chance.");
  byId("shares").replaceChildren(bars(Object.fromEntries(names.map((name) => [name, importance[name]]))), doubt || "");
  const trace = (name, place) => ({
    name: asText(words(name)),
    x: history.map(({ results }) => results),
    y: history.map(({ shares }) => shares[name]),
    line: { color: seriesColour(place) },
    marker: { symbol: place },
    mode: "lines+markers",
  });
  const leading = names.sort((a, b) => importance[b] - importance[a]).slice(0, TRACED);
  const yaxis = titled("Share", { tickformat: ".0%", rangemode: "tozero" });
  return chart(byId("history"), leading.map(trace), titled("Scored trials so far"), yaxis, { showlegend: true });
}
