// How a task's latest run ended, and the actions to carry it on.

import { forPage } from "./advice.js";
import { box, button, make, setText, showText, syncList } from "./dom.js";
import { drawCutText } from "./cut-text.js";
import { showMarkdown } from "./markdown.js";
import { oneLine } from "./visible.js";
import { isLive, sentence } from "./format.js";

/** @import { TimelineModel } from "./timeline-model.js" */

/** @typedef {"continue" | "retry" | "skip"} NextAction */

/**
 * @param {Task} task
 * @returns {{actions: NextAction[], advice?: string}}
 */
function nextActions({ status, model, desktop, sandbox, row_count, cursor }) {
  if (status === "completed" || model === "mcp") return { actions: [] };
  if (model) return { actions: ["continue"] };
  // A private desktop has ended with its run. A script in a sandbox may have had none, which only the daemon can tell.
  if (desktop === "private" && !sandbox && !row_count) return { actions: [] };
  if (!cursor?.tried) return { actions: ["continue"] };
  if (row_count) {
    const halfDone = `Row ${cursor.row} is half done. Either undo what it did and retry it, or finish it by hand and skip it.`;
    return { actions: ["retry", "skip"], advice: cursor.half_done ? halfDone : `Nothing of row ${cursor.row} was sent.` };
  }
  if (cursor.sent_unknown) return { actions: ["skip"], advice: `How much of step ${cursor.step} was sent is not known. Finish it by hand, and skip it.` };
  return { actions: ["retry", "skip"], advice: cursor.sent ? "A retry sends only the rest." : "" };
}

/**
 * Words for the step that was cut short, unless the run's own ending has them.
 * @param {TimelineModel} timeline
 */
function cutStepText({ lastStep, ending, status }) {
  if (status === "completed" || !lastStep?.error || ending.includes(lastStep.error)) return "";
  return `Step ${lastStep.n}, ${oneLine(lastStep.summary)}: ${forPage(lastStep.error.replace(`${ending}; `, ""))}`;
}

/**
 * @param {string} title
 * @param {string} text
 * @param {boolean} ended
 */
function drawAnswer(title, text, ended) {
  box("answer").hidden = !ended || !text.trim();
  setText(box("answer-title"), title);
  showMarkdown(box("answer-text"), text);
}

/**
 * @param {Task} task as it was last loaded
 * @param {TimelineModel} timeline
 */
export function drawOutcome(task, timeline) {
  const outcome = box("outcome");
  // A script's place comes with the task and not with the events, so both must tell of the same ending.
  const ended = !isLive(timeline.status) && !isLive(task.status) && task.run === timeline.run;
  const asks = Boolean(task.model) && timeline.asks;
  // A completed run has words only if something needs a look, such as a window that would not close.
  outcome.hidden = !ended || asks || (task.status === "completed" && !timeline.ending);
  drawAnswer(asks ? "It asks you" : "Answer", asks ? timeline.ending : timeline.answer, ended);
  box("answer").dataset.status = task.status;
  outcome.dataset.status = task.status === "completed" ? "needs_input" : task.status;
  const { actions, advice } = nextActions(task);
  showText(box("outcome-text"), [sentence(forPage(timeline.ending)), cutStepText(timeline), advice].filter(Boolean).join("\n"));
  drawCutText(timeline.taskID, outcome.hidden ? undefined : timeline.lastStep);
  box("unsent").hidden = timeline.unsent.length === 0;
  syncList(box("unsent-calls"), [...timeline.unsent.entries()], String, ([, call]) => make("li", "", oneLine(call)));
  const what = task.row_count ? `row ${task.cursor?.row}` : "that step";
  setText(button("retry"), `Retry ${what}`);
  setText(button("skip"), `Skip ${what}`);
  for (const action of /** @type {NextAction[]} */ (["continue", "retry", "skip"])) button(action).hidden = !actions.includes(action);
}
