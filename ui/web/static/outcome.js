// How a task's latest run ended, and the ways to carry it on.

import { box, button, setText } from "./dom.js";
import { oneLine } from "./visible.js";
import { isLive, sentence } from "./words.js";

/** @import { Story } from "./story.js" */

/** @typedef {"continue" | "retry" | "skip"} Way */

/**
 * @param {Task} task
 * @param {Story} story
 * @returns {{ways: Way[], advice?: string}}
 */
function waysOn({ status, model, desktop, row_count, cursor }, story) {
  if (status === "completed" || model === "mcp") return { ways: [] };
  if (model) {
    const awaitsMessage = status === "needs_input" && !story.reason;
    return { ways: awaitsMessage ? [] : ["continue"] };
  }
  if (desktop === "private" && !row_count) return { ways: [] }; // its desktop ended with it
  if (!cursor?.tried) return { ways: ["continue"] };
  if (row_count) {
    const halfDone = `Row ${cursor.row} is half done. Either undo what it did and retry it, or finish it by hand and skip it.`;
    return { ways: ["retry", "skip"], advice: cursor.half_done ? halfDone : `Nothing of row ${cursor.row} was sent.` };
  }
  if (cursor.sent_unknown) return { ways: ["skip"], advice: `How much of step ${cursor.step} was sent is not known. Finish it by hand, and skip it.` };
  return { ways: ["retry", "skip"], advice: cursor.sent ? "A retry sends only the rest." : "" };
}

/**
 * Words for the step that was cut short, unless the run's own ending has them.
 * @param {Story} story
 */
function cutStepText({ lastStep, ending, status }) {
  if (status === "completed" || !lastStep?.error || ending.includes(lastStep.error)) return "";
  return `${oneLine(lastStep.summary.slice(0, 80))}: ${lastStep.error.replace(`${ending}; `, "")}`;
}

/**
 * @param {Task} task as it was last loaded
 * @param {Story} story
 */
export function drawOutcome(task, story) {
  const outcome = box("outcome");
  // A script's place comes with the task and not with the events, so both must tell of the same ending.
  const ended = !isLive(story.status) && !isLive(task.status) && task.run === story.run;
  // A completed run has words only if something needs a look, such as a window that would not close.
  outcome.hidden = !ended || (task.status === "completed" && !story.ending);
  outcome.dataset.status = task.status === "completed" ? "needs_input" : task.status;
  const { ways, advice } = waysOn(task, story);
  setText(box("outcome-text"), [sentence(story.ending), cutStepText(story), advice].filter(Boolean).join("\n"));
  const what = task.row_count ? `row ${task.cursor?.row}` : "that step";
  setText(button("retry"), `Retry ${what}`);
  setText(button("skip"), `Skip ${what}`);
  for (const way of /** @type {Way[]} */ (["continue", "retry", "skip"])) button(way).hidden = !ways.includes(way);
}
