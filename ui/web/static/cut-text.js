// Where a text broke off, in a step that was cut short.

import { request } from "./api.js";
import { box, setText } from "./dom.js";
import { visible } from "./visible.js";

/** How many characters show on each side of the break. */
const context = 120;

/** @type {Step | undefined} */
let drawn;

/**
 * @param {string} taskID
 * @param {Step | undefined} step the last of a run that ended early
 */
export function drawCutText(taskID, step) {
  if (step === drawn) return;
  drawn = step;
  box("cut-text").hidden = true;
  // The words of the outcome give the count, should the text not load.
  if (step?.tool === "type" && step.sent) load(taskID, step).catch(() => {});
}

/**
 * @param {string} taskID
 * @param {Step} step
 */
async function load(taskID, step) {
  /** @type {store.TaskDetail} Events leave a step's arguments out. */
  const { steps } = await request("GET", `tasks/${encodeURIComponent(taskID)}`);
  const { text = "" } = /** @type {{text?: string}} */ (steps.find(({ n }) => n === step.n)?.args ?? {});
  // The count is of the real text, which a mark is not as long as.
  if (step !== drawn || !text || text.includes("[secret]")) return;
  const characters = [...text.replaceAll("\r\n", "\n")];
  const [sent, rest] = [characters.slice(0, step.sent), characters.slice(step.sent)];
  setText(box("text-sent"), (sent.length > context ? "…" : "") + visible(sent.slice(-context).join("")));
  setText(box("text-left"), visible(rest.slice(0, context).join("")) + (rest.length > context ? "…" : ""));
  box("cut-text").hidden = rest.length === 0;
}
