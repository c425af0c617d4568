import { byId, html } from "falcon/dom.js";
import { designTable } from "falcon/search/designs.js";
import { bestOf, hasScore } from "falcon/search/state.js";
import { scoreText } from "falcon/search/words.js";

const GAP = 16;
const tip = byId("tip");

/** Beside a point of the window, and within the window. */
export function showTip({ x, y }, title, design) {
  tip.replaceChildren(html("strong", {}, title), designTable(design, bestOf()));
  tip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tip;
  tip.style.left = `${Math.max(4, x + GAP + width > innerWidth ? x - GAP - width : x + GAP)}px`;
  tip.style.top = `${Math.max(4, Math.min(y - height / 2, innerHeight - height - 4))}px`;
}

export function showTrialTip(point, trial) {
  const state = hasScore(trial) ? scoreText(trial.score) : trial.training;
  showTip(point, `Trial ${trial.number}: ${state}${trial === bestOf() ? ", the best" : ""}`, trial.design);
}

export const hideTip = () => (tip.hidden = true);
addEventListener("scroll", hideTip, { passive: true });
