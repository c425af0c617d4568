import { byId, html } from "falcon/dom.js";
import { position, varied } from "falcon/search/designs.js";
import { filtered } from "falcon/search/filter.js";
import { bestOf, betterFirst, hasScore, search } from "falcon/search/state.js";
import { trialButton } from "falcon/search/trial.js";
import { capital, count, counted, duration, scoreText, valueText, words } from "falcon/search/words.js";

const FIRST_ROWS = 10;
const section = byId("leaders");
const SCORE = { title: "Validation", key: (t) => (hasScore(t) ? -search.sign * t.score : null), cell: (t) => scoreText(t.score) };
const COLUMNS = [
  { title: "Trial", key: (t) => t.number, cell: (t) => trialButton(t.number) },
  SCORE,
  { title: "Training", key: (t) => t.training, cell: training, isText: true },
  { title: "Parameters", key: (t) => t.parameters, cell: (t) => count(t.parameters) },
  { title: "Time", key: (t) => t.seconds, cell: (t) => duration(t.seconds) },
  ...varied.map((dimension) => ({
    title: capital(words(dimension.name)),
    key: (t) => position(dimension, t.design[dimension.name]),
    cell: ({ design }, best) => {
      const value = design[dimension.name];
      return html(best && best.design[dimension.name] !== value ? "mark" : "span", {}, valueText(value));
    },
    isText: true,
  })),
];
let [sorter, direction, most] = [SCORE, 1, FIRST_ROWS];

function training(trial) {
  const isMember = search.members.length > 1 && search.members.includes(trial.number);
  return [trial.training, trial.sampled && "sampled", isMember && "ensembled"].filter(Boolean).join(", ");
}

/** Trials without a value come last, either way. */
function ordered(a, b) {
  const [x, y] = [sorter.key(a), sorter.key(b)];
  if (x == null || y == null) return (x == null) - (y == null) || a.number - b.number;
  return direction * ((x > y) - (x < y)) || hasScore(b) - hasScore(a) || betterFirst(a, b);
}

export function drawLeaders() {
  const [trials, best] = [filtered().sort(ordered), bestOf()];
  const row = (trial) => {
    const cells = COLUMNS.map(({ cell, isText }) => html("td", { class: !isText && "number" }, cell(trial, best)));
    return html("tr", { class: trial === best && "best" }, cells);
  };
  const [body, held] = [section.querySelector("tbody"), document.activeElement];
  const hadFocus = body.contains(held);
  body.replaceChildren(...trials.slice(0, most).map(row));
  if (hadFocus) body.querySelector(`[data-open-trial="${held.dataset.openTrial}"]`)?.focus({ preventScroll: true });
  section.querySelectorAll("thead th").forEach((head, n) => {
    const rises = (direction > 0) !== (sorter === SCORE && search.sign > 0);
    head.ariaSort = COLUMNS[n] !== sorter ? null : rises ? "ascending" : "descending";
  });
  const marked = best ? " Marked values differ from the best design's." : "";
  const shown = `${count(Math.min(most, trials.length))} of ${counted(trials.length, "trial")}.${marked}`;
  section.querySelector("[role=status]").textContent = trials.length ? shown : "No trial to show.";
  byId("more-leaders").hidden = trials.length <= most;
}

function heading(column) {
  const onclick = () => {
    [sorter, direction] = [column, column === sorter ? -direction : 1];
    drawLeaders();
  };
  return html("th", { class: !column.isText && "number" }, html("button", { class: "link", onclick }, column.title));
}

section.querySelector("thead").append(html("tr", {}, COLUMNS.map(heading)));
byId("more-leaders").onclick = () => {
  most *= 4;
  drawLeaders();
};
