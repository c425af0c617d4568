/** The design graph, as it is now or was at the slider's moment. */
import { byId, svg } from "falcon/dom.js";
import { placesAmong, placesOf } from "falcon/search/layout.js";
import { bestOf, betterFirst, get, hasScore, isOpen, search, shading } from "falcon/search/state.js";
import { hideTip, showTip, showTrialTip } from "falcon/search/tip.js";
import { openTrial } from "falcon/search/trial.js";
import { count, scoreText, shade } from "falcon/search/words.js";

const [MARGIN, TRAIL, NUMBERED] = [22, 4, 80];
const [REPLAY_MS, LONGEST_STEP_MS, SHORTEST_STEP_MS] = [12000, 450, 100];
const [canvas, slider, play] = ["graph", "moment", "play"].map(byId);
const [lines, hoped, nodes, marks] = Array.from({ length: 4 }, () => svg("g"));
const arrow = svg("marker", { id: "arrow", refX: 4, refY: 2.5, markerWidth: 6, markerHeight: 5, orient: "auto" });
arrow.append(svg("path", { d: "M0 0L6 2.5L0 5z" }));
canvas.append(svg("svg", { width: "100%", height: "100%" }, arrow, lines, hoped, nodes, marks));

let moment; // how many trials are shown; undefined for all, also of those to come
let recalled = { count: 0, candidates: [] };
let focused, playing;
const shownCount = () => moment ?? search.trials.length;

export function drawGraph() {
  const trials = search.trials.slice(0, shownCount());
  const [width, height] = [canvas.clientWidth - 2 * MARGIN, canvas.clientHeight - 2 * MARGIN];
  const scaled = ({ x, y }) => [MARGIN + x * width, MARGIN + y * height].map((n) => Math.round(10 * n) / 10);
  const points = placesOf(search.trials).map(scaled);
  const radius = Math.max(3, Math.min(11, Math.sqrt((width * height) / Math.max(search.trials.length, 30)) / 6));
  const [shadeOf, best] = [shading(), bestOf(trials)];

  while (nodes.children.length > trials.length) nodes.lastChild.remove();
  for (const trial of trials) {
    const node = nodes.children[trial.number] ?? nodes.appendChild(svg("circle", { "data-trial": trial.number }));
    const isBusy = moment === undefined ? trial.training === "training" : trial === trials.at(-1);
    const look = hasScore(trial) ? "explored" : ["queued", "training"].includes(trial.training) ? "coming" : "lost";
    const attributes = { cx: points[trial.number][0], cy: points[trial.number][1], r: radius };
    attributes.class = `${look}${isBusy ? " busy" : ""}`;
    attributes.style = hasScore(trial) ? `fill: ${shade(shadeOf(trial.score))}` : "";
    for (const [name, value] of Object.entries(attributes)) {
      if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
    }
  }

  const candidates = candidatesAt(trials.length);
  const spots = placesAmong(candidates, trials.length).map(scaled);
  hoped.replaceChildren(...candidates.map((each, n) => diamond(each, spots[n], radius, shadeOf)));
  const links = (pairs) => pairs.filter(([, to]) => to).map(([from, to]) => `M${from}L${to}`).join("");
  lines.replaceChildren(
    svg("path", { class: "link", d: links(trials.map((each) => [points[each.number], points[each.reason.nearest]])) }),
    svg("path", { class: "link faint", d: links(candidates.map((each, n) => [spots[n], points[each.nearest]])) }),
    ...steps("record", records(trials).map((trial) => points[trial.number]), radius),
    ...steps("trail", moment === undefined && !isOpen() ? [] : points.slice(0, trials.length).slice(-TRAIL), radius),
  );
  const ring = (kind, [cx, cy], gap) => svg("circle", { class: kind, cx, cy, r: radius + gap });
  const numbered = radius >= 9 && trials.length <= NUMBERED ? trials : [];
  marks.replaceChildren(
    ...numbered.map(({ number, score }) => {
      const isStrong = score !== null && shadeOf(score) > 0.55;
      return svg("text", { x: points[number][0], y: points[number][1], class: isStrong && "on-strong" }, number);
    }),
    ...(best ? [ring("winner", points[best.number], 4)] : []),
    ...(focused < trials.length ? [ring("focused", points[focused], 8)] : []),
    ...(trials.length ? [] : [svg("text", { x: "50%", y: "50%", class: "empty" }, "No design has been proposed.")]),
  );
  drawControls(trials.length);
}

function drawControls(shown) {
  const all = search.trials.length;
  Object.assign(slider, { max: all, value: shown, disabled: !all });
  Object.assign(play, { textContent: playing ? "Stop" : "Replay", disabled: !all });
  byId("moment-label").textContent = `${count(shown)} of ${count(all)}`;
  const ranked = search.trials.filter(hasScore).sort(betterFirst);
  byId("graph-scale").hidden = !ranked.length;
  byId("graph-scale").querySelector(".low").textContent = scoreText(ranked.at(-1)?.score);
  byId("graph-scale").querySelector(".high").textContent = scoreText(ranked[0]?.score);
}

function candidatesAt(shown) {
  if (shown === search.trials.length) return search.candidates;
  if (shown && recalled.count !== shown) {
    const asked = (recalled = { count: shown, candidates: [] });
    const store = ({ candidates }) => (asked.candidates = candidates) && asked === recalled && drawGraph();
    setTimeout(() => asked === recalled && get(`trials/${shown - 1}`).then(store, () => {}), SHORTEST_STEP_MS / 2);
  }
  return shown ? recalled.candidates : [];
}

function diamond({ design, predicted }, [x, y], radius, shadeOf) {
  const size = Math.max(6, 0.85 * radius);
  return svg("path", {
    class: "hoped",
    d: `M${x} ${y - size}l${size} ${size}l${-size} ${size}l${-size} ${-size}z`,
    style: `fill: ${shade(shadeOf(predicted))}`,
    onpointerenter: (event) => showTip(event, `Candidate: predicted ${scoreText(predicted)}`, design),
  });
}

/** Each trial that beat all before it. */
function records(trials) {
  const found = [];
  for (const trial of trials.filter(hasScore)) if (!found.length || betterFirst(trial, found.at(-1)) < 0) found.push(trial);
  return found;
}

function steps(kind, points, radius) {
  return points.slice(1).map(([x, y], n) => {
    const [x1, y1] = points[n];
    const share = Math.max(0, 1 - (radius + 9) / Math.hypot(x - x1, y - y1));
    return svg("line", { class: kind, x1, y1, x2: x1 + share * (x - x1), y2: y1 + share * (y - y1) });
  });
}

function show(shown) {
  moment = shown < search.trials.length ? shown : undefined;
  if (moment === undefined) playing = clearInterval(playing);
  drawGraph();
}

slider.oninput = () => {
  playing = clearInterval(playing);
  show(slider.valueAsNumber);
};
play.onclick = () => {
  const pace = Math.min(LONGEST_STEP_MS, REPLAY_MS / search.trials.length);
  const stride = Math.ceil(SHORTEST_STEP_MS / pace);
  playing = playing ? clearInterval(playing) : setInterval(() => show(shownCount() + stride), pace * stride);
  show(playing ? moment ?? 0 : shownCount());
};

const trialAt = (event) => search.trials[event.target.dataset.trial];
nodes.onpointerover = (event) => showTrialTip(event, trialAt(event));
nodes.onclick = (event) => openTrial(trialAt(event).number);
canvas.onpointerout = hideTip;
canvas.onblur = () => {
  focused = undefined;
  hideTip();
  drawGraph();
};
canvas.onkeydown = (event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Enter: 0 }[event.key];
  if (step === undefined || !shownCount()) return;
  event.preventDefault();
  focused = focused === undefined ? bestOf(search.trials.slice(0, shownCount()))?.number ?? 0 : (focused + step + shownCount()) % shownCount();
  if (!step) return openTrial(focused);
  drawGraph();
  showTrialTip(nodes.children[focused].getBoundingClientRect(), search.trials[focused]);
};
