/** One trial, in a dialog. */
import { byId, html, table } from "falcon/dom.js";
import { seriesColour, titled } from "falcon/plot.js";
import { bars, chart } from "falcon/search/charts.js";
import { designTable, differences } from "falcon/search/designs.js";
import { api, bestOf, get, hasScore, isOpen, isReadOnly, search } from "falcon/search/state.js";
import { hideTip } from "falcon/search/tip.js";
import { brief, capital, count, duration, scoreText, words } from "falcon/search/words.js";

const POLL_MS = 700;
const BASES = {
  chance: "It was drawn at random.",
  order: "It is next in the grid.",
  step: "It is a random step from a design that did well.",
  model: "It was drawn from what the strategy has learnt.",
  supernet: "The supernet favours it.",
  past: "Earlier searches favour it.",
  user: "You queued it.",
  prediction: "The strategy chose it.",
};
const dialog = byId("trial");
let shown; // the open trial's number, and the parts of the dialog

export const trialButton = (number, text = number) =>
  html("button", { class: "link", "data-open-trial": number, "aria-label": `Trial ${number}` }, text);

export function openTrial(number) {
  hideTip();
  const parts = Object.fromEntries(["facts", "design", "actions", "explanation"].map((name) => [name, html("div")]));
  shown = { number, ...parts, curves: html("div", { class: "chart" }) };
  parts.actions.className = "actions";
  const close = html("button", { onclick: () => dialog.close(), autofocus: "" }, "Close");
  dialog.replaceChildren(
    html("div", { class: "heading" }, html("h2", { id: "trial-title" }, `Trial ${number}`), html("div", { class: "actions" }, parts.actions, close)),
    html("p", { class: "notice error", role: "alert", hidden: "" }),
    html("div", { class: "columns wide-first" }, html("div", {}, parts.facts, shown.curves), html("div", {}, parts.design, parts.explanation)),
  );
  if (!isReadOnly) parts.explanation.append(html("button", { class: "spaced", onclick: () => explain(shown) }, "Explain its prediction"));
  if (dialog.open) close.focus();
  else dialog.showModal();
  return drawTrial();
}

export async function drawTrial() {
  if (!dialog.open) return;
  const [parts, trial] = [shown, search.trials[shown.number]];
  if (parts.drawn !== trial) {
    parts.drawn = trial;
    parts.facts.replaceChildren(...facts(trial));
    parts.design.replaceChildren(designTable(trial.design, bestOf()));
    parts.actions.replaceChildren(...actions(trial));
  } else if (trial.training !== "training") return;
  const { curves } = await get(`trials/${trial.number}`);
  parts.curves.hidden = !curves.some(({ points }) => points.length);
  if (!parts.curves.hidden) await drawCurves(parts.curves, curves);
}

const stageText = (stage) => ({ warmup: "Warm-up", full: "Full training" })[stage] ?? capital(stage.replace("-", " "));

function facts(trial) {
  const figure = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  const run = (each) => [stageText(each.stage), each.status, scoreText(each.score), each.status === "running" ? "" : count(each.epochs), duration(each.seconds), each.device];
  return [
    trial.error && html("p", { class: "notice error" }, trial.error),
    html("dl", { class: "figures" }, [
      figure(`Validation ${search.metric}`, hasScore(trial) ? scoreText(trial.score) : html("small", {}, trial.training)),
      figure("Parameters", count(trial.parameters)),
      figure("Time", duration(trial.seconds)),
    ]),
    html("p", { id: "reason" }, reason(trial)),
    trial.ending === "hopeless" && html("p", { class: "hint" }, "Its warm-up stopped early, as it lagged behind most before it."),
    trial.sampled && html("p", { class: "hint" }, "It did not fit the device whole, and trained on sampled neighbourhoods."),
    html("div", { class: "scroll" }, table(["Training", "Status", "Score", "Epochs", "Time", "Device"], trial.runs.map(run))),
  ].filter(Boolean);
}

function reason({ design, reason: { basis, predicted, uncertainty, nearest } }) {
  const margin = uncertainty == null ? "" : ` ± ${brief(uncertainty, 2)}`;
  const forecast = predicted != null && ` It predicted a warm-up score of ${scoreText(predicted)}${margin}.`;
  const other = search.trials[nearest];
  if (!other) return [BASES[basis], forecast];
  const changed = new Intl.ListFormat("en").format(differences(design, other.design).map(({ name }) => words(name)));
  const scored = other.warmup_score === null ? "" : ` (${scoreText(other.warmup_score)})`;
  return [BASES[basis], forecast, " The nearest earlier design is ", trialButton(nearest, `trial ${nearest}`), `${scored}, which differs in ${changed}.`];
}

function actions(trial) {
  const post = (path, text, then) =>
    html("form", { "data-call": `POST ${api}/trials/${trial.number}/${path}`, "data-then": then }, html("button", {}, text));
  if (isReadOnly || search.budget === 1) return [];
  if (isOpen() && ["queued", "training"].includes(trial.training)) return [post("stop", "Stop this trial")];
  return hasScore(trial) ? [post("train", "Train fully, to download", "/searches/ID/")] : [];
}

function drawCurves(target, curves) {
  const trace = ({ stage, points }, column, more) => ({
    name: stageText(stage),
    x: points.map((point) => point[0]),
    y: points.map((point) => point[column]),
    mode: points.length > 1 ? "lines" : "markers",
    ...more,
  });
  const traces = curves.flatMap((curve, n) => [
    trace(curve, 2, { line: { color: seriesColour(n) } }),
    trace(curve, 1, { line: { color: seriesColour(n), dash: "dot", width: 1 }, yaxis: "y2", showlegend: false }),
  ]);
  const yaxis2 = titled("Training loss (dotted)", { overlaying: "y", side: "right", showgrid: false, zeroline: false, automargin: true, tickmode: "auto" });
  return chart(target, traces, titled("Epoch"), titled(`Validation ${search.metric}`), { yaxis2, showlegend: true });
}

async function explain(parts) {
  const say = (...content) => parts.explanation.replaceChildren(html("h3", {}, "The meta-GNN's view"), ...content);
  const hint = (text) => html("p", { class: "hint", role: "status" }, text);
  say(hint("Being worked out…"));
  const { content, pending, waiting, error } = await get(`trials/${parts.number}/explanation`);
  if (content.shares) {
    say(hint(`From the other trials it predicts ${scoreText(content.predicted)}. By GNNExplainer, that rests on:`), bars(content.shares));
  } else if (pending) {
    if (waiting) say(hint(waiting));
    setTimeout(() => dialog.open && parts === shown && explain(parts), POLL_MS);
  } else say(hint(error ?? "That needs at least five scored trials."));
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.openTrial) openTrial(Number(target.dataset.openTrial));
});
