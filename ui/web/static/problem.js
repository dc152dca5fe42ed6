// The notice that something the person asked for has failed.

import { box, button, showText } from "./dom.js";

/**
 * Does what the person asked for, and tells them if it failed.
 * @param {() => unknown} work
 */
export async function attempt(work) {
  box("problem").hidden = true;
  try {
    await work();
  } catch (error) {
    report(error);
  }
}

/** @param {unknown} error */
export function report(error) {
  showText(box("problem-text"), error instanceof Error ? error.message : String(error));
  box("problem").hidden = false;
}

button("problem-close").onclick = () => (box("problem").hidden = true);
