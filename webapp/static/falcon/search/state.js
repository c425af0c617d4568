/** What the page knows of its search. A report brings all its answers with it. */
import { byId, read } from "falcon/dom.js";

const answers = byId("answers") && read("answers");
export const isReport = Boolean(answers);
export const search = read("snapshot");
export const api = byId("search")?.dataset.api;
export const isReadOnly = !byId("controls");

export const isOpen = () => !isReport && ["queued", "running", "paused"].includes(search.status);
export const hasScore = (trial) => trial.score !== null;

export class Unanswered extends Error {}

export async function get(path) {
  if (isReport) return answers[path];
  const response = await fetch(`${api}/${path}`).catch(() => {});
  if (!response?.ok) throw new Unanswered(`The server did not answer for ${path}.`);
  return response.json();
}

/** The server's rule: by score, then by loss, and then the earliest. */
export const betterFirst = (a, b) => search.sign * (b.score - a.score) || a.loss - b.loss || a.number - b.number;

export function bestOf(trials = search.trials) {
  return trials.filter(hasScore).reduce((best, trial) => (best && betterFirst(best, trial) < 0 ? best : trial), undefined);
}

/** From 0 for the worst score to 1 for the best. By rank, so that a disaster hides nothing. */
export function shading() {
  const merits = search.trials.filter(hasScore).map((trial) => search.sign * trial.score);
  const levels = [...new Set(merits)].sort((a, b) => a - b);
  const places = new Map(levels.map((merit, place) => [merit, place]));
  const placeOf = (merit) => places.get(merit) ?? Math.max(0, levels.findLastIndex((level) => level <= merit));
  return (score) => (levels.length > 1 ? placeOf(search.sign * score) / (levels.length - 1) : 1);
}

export function apply(event) {
  const isSame = (curve) => curve.trial === event.trial && curve.stage === event.stage;
  if (event.state) search.trials[event.trial] = event.state;
  if (event.type === "proposed") search.candidates = event.candidates;
  if (event.type === "status") Object.assign(search, { status: event.status, budget: event.budget });
  if (event.type === "trial_started") {
    search.curves = [...search.curves.filter((curve) => !isSame(curve)), { ...event, points: [] }];
  }
  const points = event.points && search.curves.findLast(isSame)?.points;
  for (const point of points ? event.points : []) {
    while (points.at(-1)?.[0] >= point[0]) points.pop(); // it ran out of memory, and began again
    points.push(point);
  }
}
