// The tab's title and icon, which say that something waits for the person. They change at once, as a hidden tab draws no frames.

import { onEvent } from "./daemon.js";
import { part } from "./dom.js";
import { onDraw, openTaskID } from "./pages.js";

const icon = /** @type {HTMLLinkElement} */ (document.querySelector('link[rel="icon"]'));
const icons = { calm: icon.href, waiting: part("waiting-icon", HTMLImageElement).src };

/** @type {Set<string>} "approval", "open task", or the ID of a task whose question has not been looked at. */
const reasons = new Set();

/**
 * @param {string} reason
 * @param {boolean} waits
 */
export function signalWaiting(reason, waits) {
  if (waits === reasons.has(reason)) return;
  if (waits) reasons.add(reason);
  else reasons.delete(reason);
  // reins knows the dashboard's window by these last words.
  document.title = reasons.size ? "Waiting for you · reins dashboard" : "reins dashboard";
  icon.href = reasons.size ? icons.waiting : icons.calm;
}

onEvent(({ event: { type, task_id, status } }) => {
  if (["run_queued", "run_finished", "task_changed", "task_deleted"].includes(type)) signalWaiting(task_id, status === "needs_input");
});
onDraw(() => signalWaiting(openTaskID(), false));
