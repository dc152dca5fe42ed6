// The notice that something the person asked for has failed.

import { forPage } from "./advice.js";
import { box, button, showText } from "./dom.js";

/**
 * Does what the person asked for, and tells them if it failed.
 * @param {() => unknown} work
 */
export async function attempt(work) {
  dismiss();
  try {
    await work();
  } catch (error) {
    report(error);
  }
}

/** @param {unknown} error */
export function report(error) {
  showText(box("problem-text"), forPage(error instanceof Error ? error.message : String(error)));
  box("problem").hidden = false;
}

export function dismiss() {
  box("problem").hidden = true;
}

button("problem-close").onclick = dismiss;
