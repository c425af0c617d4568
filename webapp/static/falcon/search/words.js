export const words = (name) => name.replaceAll("_", " ").replace(/^lr\b/, "learning rate");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const scoreText = (score) => (score == null ? "–" : score.toFixed(4));
export const count = (number) => (number == null ? "–" : number.toLocaleString("en"));
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const brief = (number, digits = 3) => String(Number(number.toPrecision(digits)));
export const valueText = (value) => (typeof value === "number" && value % 1 ? brief(value) : String(value ?? "–"));

export function duration(seconds) {
  if (seconds == null) return "–";
  if (seconds < 90) return `${seconds.toFixed(1)} s`;
  return seconds < 5400 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const shade = (share) => `color-mix(in oklab, var(--best) ${Math.round(100 * share)}%, var(--worst))`;
