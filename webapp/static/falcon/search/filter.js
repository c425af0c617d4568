/** Words such as "gcn layers>2 score>=0.8", all of which a trial must meet. */
import { byId } from "falcon/dom.js";
import { search } from "falcon/search/state.js";
import { valueText } from "falcon/search/words.js";

const TERM = /^(\w+)(<=|>=|!=|==?|<|>)(.*)$/;
const ORDERS = { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b };
export const filter = byId("filter");

function test(word) {
  const [, name, operator, text] = word.match(TERM) ?? [];
  const isText = (value) => [valueText(value), String(value)].some((each) => each.toLowerCase() === text);
  if (!name) {
    const texts = (trial) => [...Object.values(trial.design), trial.training].filter((v) => typeof v === "string");
    return (trial) => texts(trial).some((each) => each.toLowerCase().includes(word));
  }
  return (trial) => {
    const value = trial.design[name] ?? trial[name === "trial" ? "number" : name];
    if (!text) return true; // it is still being typed
    return operator in ORDERS ? value != null && ORDERS[operator](value, Number(text)) : isText(value) !== (operator === "!=");
  };
}

export function filtered() {
  const tests = (filter.value.toLowerCase().replace(/\s*([<>=!]+)\s*/g, "$1").match(/[^\s,]+/g) ?? []).map(test);
  return search.trials.filter((trial) => tests.every((holds) => holds(trial)));
}

export function toggleTerm(term) {
  const terms = new Set(filter.value.match(/\S+/g));
  if (!terms.delete(term)) terms.add(term);
  filter.value = [...terms].join(" ");
  filter.dispatchEvent(new Event("input"));
}
