/** The parts of a search's page, and what outdates each. The report has them too. */
import { onThemeChange } from "falcon/dom.js";
import { drawCurves } from "falcon/search/curves.js";
import { drawDiagnosis } from "falcon/search/diagnosis.js";
import { drawEffects, drawImportance } from "falcon/search/effects.js";
import { filter } from "falcon/search/filter.js";
import { drawGraph } from "falcon/search/graph.js";
import { drawLeaders } from "falcon/search/leaders.js";
import { drawMap } from "falcon/search/map.js";
import { insightPanel, outdate, panel } from "falcon/search/panels.js";
import { drawParallel } from "falcon/search/parallel.js";
import { drawForecasts, drawFront, drawScores } from "falcon/search/scatter.js";
import { drawTrial } from "falcon/search/trial.js";

const [PROMPT_MS, CALM_MS, SLOW_MS] = [150, 2000, 4000];

drawGraph();
drawLeaders();
panel("graph", ["trials", "status", "size"], PROMPT_MS, drawGraph);
panel("leaders", ["trials", "status"], PROMPT_MS, drawLeaders);
panel("parallel", ["trials", "filter", "size"], CALM_MS / 4, drawParallel);
panel("trial", ["trials", "curves"], CALM_MS / 4, drawTrial);
panel("scores", ["trials", "status"], CALM_MS, drawScores);
panel("curves", ["trials", "curves"], CALM_MS / 2, drawCurves);
insightPanel("effects", "effects", CALM_MS, drawEffects);
insightPanel("importance", "effects", CALM_MS, drawImportance);
insightPanel("diagnosis", "diagnosis", SLOW_MS, drawDiagnosis);
insightPanel("embeddings", "embeddings", SLOW_MS, drawMap);
insightPanel("latency", "latency", SLOW_MS, (timed) => drawFront("by-latency", ({ number }) => timed[number], "Milliseconds"));
panel("forecasts", ["trials"], SLOW_MS, drawForecasts);
panel("sizes", ["trials"], SLOW_MS, () => drawFront("by-size", ({ parameters }) => parameters, "Parameters"));
outdate();

filter.oninput = () => {
  drawLeaders();
  outdate("filter");
};
addEventListener("resize", () => outdate("size"));
onThemeChange(() => outdate());
