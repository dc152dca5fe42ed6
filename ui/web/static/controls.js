// Stop and Pause, wherever their buttons are.

import { urgentRequest } from "./api.js";
import { onStop } from "./buttons.js";
import { report } from "./problem.js";

/**
 * Names the desktops and workers that did not confirm a stop.
 * @param {string[]} names
 */
export function reportUnconfirmed(names) {
  if (!names.length) return;
  const outlook = names.includes("the fleet's server")
    ? "Your tasks in the fleet may go on until reins reaches it, and reins keeps trying."
    : "reins keeps trying, and a worker that has lost the server stops by itself within 5 s.";
  report(`The stop was not confirmed by ${names.join(", ")}. ${outlook}`);
}

/**
 * @param {string} path
 * @param {object} [body]
 */
async function send(path, body) {
  const { unconfirmed = [] } = await urgentRequest(path, body);
  reportUnconfirmed(unconfirmed);
}

/**
 * @param {HTMLButtonElement} button
 * @param {"pause" | "stop"} action
 * @param {() => string} taskID
 */
export const controlsTask = (button, action, taskID) => onStop(button, () => send(`tasks/${taskID()}/control`, { action }));

/**
 * @param {HTMLButtonElement} button
 * @param {"tasks" | "fleet"} what
 */
export const stopsAll = (button, what) => onStop(button, () => send(`${what}/stop-all`));
