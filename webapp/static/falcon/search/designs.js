/** How designs relate to each other. */
import { html } from "falcon/dom.js";
import { search } from "falcon/search/state.js";
import { valueText, words } from "falcon/search/words.js";

export const valuesOf = (dimension) => dimension.ordered ?? dimension.choice;
export const varied = search.dimensions.filter((each) => each.range || each.when || valuesOf(each).length > 1);

/** Where a value lies along its dimension, from 0 to 1. */
export function position(dimension, value) {
  if (value === undefined) return undefined;
  if (!dimension.range) return valuesOf(dimension).indexOf(value) / (valuesOf(dimension).length - 1 || 1);
  const [low, high, own] = [...dimension.range, value].map(dimension.log ? Math.log : Number);
  return (own - low) / (high - low);
}

export const differences = (a, b) => varied.filter(({ name }) => a[name] !== b[name]);

/** A design's values, with those of the best beside any that differ. */
export function designTable(design, best) {
  const rows = search.dimensions.filter(({ name }) => name in design).map(({ name }) => {
    const differs = best && best.design[name] !== design[name];
    const own = html("td", {}, html(differs ? "mark" : "span", {}, valueText(design[name])));
    const other = html("td", { class: "hint" }, differs && `best: ${valueText(best.design[name])}`);
    return html("tr", {}, html("th", { scope: "row" }, words(name)), own, other);
  });
  return html("table", { class: "design" }, html("tbody", {}, rows));
}
