/**
 * Places designs in the unit square so that alike ones lie close. A design's place depends only on
 * those before it, so nothing moves as the search grows, and a reload gives the same picture.
 */
import { position, varied } from "falcon/search/designs.js";

const TRIES = 90;
const LANDMARKS = 20;
const [CELLS, CROWDING] = [200, 4];
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPIRAL = Array.from({ length: TRIES }, (_, n) => {
  const radius = 0.015 + 0.6 * (n / TRIES) ** 1.2;
  return [radius * Math.cos(n * GOLDEN_ANGLE), radius * Math.sin(n * GOLDEN_ANGLE)];
});

const placed = [];
const crowding = new Float32Array(CELLS * CELLS);
const cell = (share) => Math.floor(share * (CELLS - 1));

/** The share of the square's side that should lie between two designs. */
function distance(a, b) {
  let sum = 0;
  varied.forEach((dimension, n) => {
    if (a[n] !== b[n]) sum += dimension.choice ? 1 : 0.3 + 0.7 * (Math.abs(a[n] - b[n]) || 1);
  });
  return 0.03 + 0.9 * (sum / (varied.length || 1)) ** 0.8;
}

/** The spot round its nearest design where the distances are truest and there is room. */
function place(design, nearest, known, others = []) {
  const codes = varied.map((dimension) => position(dimension, design[dimension.name]));
  const parent = known[nearest] ?? known.at(-1);
  if (!parent) return { codes, x: 0.42, y: 0.5 };
  const anchors = [parent, ...known.slice(0, LANDMARKS), ...known.slice(LANDMARKS).slice(-LANDMARKS)];
  const wanted = anchors.map((anchor) => distance(codes, anchor.codes));
  let best = { cost: Infinity };
  for (const [dx, dy] of SPIRAL) {
    const [x, y] = [parent.x + dx, parent.y + dy];
    if (x < 0 || x > 1 || y < 0 || y > 1) continue;
    let [stress, weights] = [0, 0];
    for (let n = 0; n < anchors.length; n++) {
      const gap = Math.sqrt((x - anchors[n].x) ** 2 + (y - anchors[n].y) ** 2);
      stress += ((gap - wanted[n]) / wanted[n]) ** 2 / wanted[n];
      weights += 1 / wanted[n];
    }
    const isTaken = others.some((other) => Math.hypot(other.x - x, other.y - y) < 0.07);
    const cost = stress / weights + CROWDING * (known === placed ? crowding[cell(y) * CELLS + cell(x)] : isTaken);
    if (cost < best.cost) best = { cost, codes, x, y };
  }
  return best;
}

/** Early designs keep more room, as a short search draws them larger. */
function occupy({ x, y }) {
  const reach = placed.length < 60 ? 16 : placed.length < 300 ? 6 : 3;
  for (let row = Math.max(0, cell(y) - reach); row <= Math.min(CELLS - 1, cell(y) + reach); row++) {
    for (let column = Math.max(0, cell(x) - reach); column <= Math.min(CELLS - 1, cell(x) + reach); column++) {
      crowding[row * CELLS + column] += Math.max(0, 1 - Math.hypot(row - cell(y), column - cell(x)) / reach);
    }
  }
}

export function placesOf(trials) {
  for (const trial of trials.slice(placed.length)) {
    placed.push(place(trial.design, trial.reason.nearest, placed));
    occupy(placed.at(-1));
  }
  return placed;
}

/** Of candidates, among the first `count` trials. */
export function placesAmong(candidates, count) {
  const [known, taken] = [placed.slice(0, count), placed.slice(0, count).slice(-60)];
  candidates.forEach(({ design, nearest }) => taken.push(place(design, nearest, known, taken)));
  return taken.slice(taken.length - candidates.length);
}
