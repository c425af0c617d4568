/** The fields for a design of one's own. They start as the best design. */
import { byId, html } from "falcon/dom.js";
import { valuesOf, varied } from "falcon/search/designs.js";
import { bestOf } from "falcon/search/state.js";
import { capital, words } from "falcon/search/words.js";

const form = byId("own-design").querySelector("form");

function field(dimension, value) {
  const { name, range, integer } = dimension;
  const common = { name, id: `own-${name}`, "data-json": "" };
  const option = (each) => html("option", { value: JSON.stringify(each), selected: each === value && "" }, String(each));
  const control = range
    ? html("input", { ...common, type: "number", min: range[0], max: range[1], step: integer ? 1 : "any", value: value ?? range[0], required: "" })
    : html("select", common, valuesOf(dimension).map(option));
  return html("div", { class: "field" }, html("label", { for: common.id }, capital(words(name))), control);
}

/** A dimension applies only while those that it depends on have certain values. */
function applies({ when = {} }) {
  return Object.entries(when).every(([name, values]) => {
    const parent = varied.find((each) => each.name === name);
    return !parent || (applies(parent) && values.includes(JSON.parse(form.elements[name].value)));
  });
}

form.onchange = () => varied.forEach((each) => (form.elements[each.name].disabled = !applies(each)));
document.addEventListener("click", ({ target }) => {
  if (target.dataset.opens !== "own-design") return;
  form.querySelector(".fields").replaceChildren(...varied.map((each) => field(each, bestOf()?.design[each.name])));
  form.onchange();
}, { capture: true });
