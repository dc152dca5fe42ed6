// A private desktop as it is now.

import { call, refresher, sleep } from "./api.js";
import { box, part, showText } from "./dom.js";
import { allowGestures, isSendingText, leaveKey } from "./gestures.js";
import { redraw } from "./pages.js";
import { setShape } from "./screenshot-view.js";

const canvas = part("live", HTMLCanvasElement);
const longestLook = 3000;

/** The task being watched, or "". */
let watched = "";
let yours = false;
let tag = "";
let screen = { width: 1, height: 1 };
let wantsFocus = false;

/**
 * @param {string} taskID empty to stop watching
 * @param {boolean} waits whether the task waits for the person, who may then use its desktop
 * @returns {boolean} whether the live view is showing
 */
export function drawLive(taskID, waits) {
  if (taskID !== watched) {
    watched = taskID;
    tag = "";
    wantsFocus &&= taskID !== "";
    void watch();
  }
  const showing = tag !== "";
  yours = showing && waits;
  allowGestures(yours ? taskID : "", screen);
  canvas.hidden = !showing;
  canvas.classList.toggle("yours", yours);
  box("paste-target").hidden = !yours;
  canvas.tabIndex = yours ? 0 : -1;
  showText(box("live-hint"), showing ? hintText() : "");
  if (yours && wantsFocus) canvas.focus();
  wantsFocus &&= !yours;
  return showing;
}

/** Gives the desktop the keyboard, as soon as it is the person's. */
export const focusLive = () => void (wantsFocus = true);

function hintText() {
  if (!yours) return "Live.";
  if (isSendingText()) return "Typing what you pasted. The task goes on only after that.";
  return `The desktop is yours: click it and type. ${leaveKey} takes the keyboard back. Nothing that you do here is logged.`;
}

const watch = refresher(async () => {
  for (const taskID = watched; taskID && taskID === watched; ) {
    // All pages take turns at one connection, so that a frozen desktop cannot hold the others.
    if (!document.hidden) await navigator.locks.request("live view", () => look(taskID)).catch(() => {}); // the desktop may be starting, or ending
    await sleep(yours ? 40 : 150);
  }
});

/** @param {string} taskID */
async function look(taskID) {
  const response = await call(`tasks/${taskID}/screen`, { headers: { "If-None-Match": tag }, signal: AbortSignal.timeout(longestLook) });
  if (response.status !== 200) return;
  const bitmap = await createImageBitmap(await response.blob());
  if (taskID !== watched) return;
  const [width = 1, height = 1] = (response.headers.get("Screen-Size") ?? "").split("x").map(Number);
  if (!tag || width !== screen.width || height !== screen.height) redraw();
  screen = { width, height };
  setShape(width, height);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  bitmap.close();
  tag = response.headers.get("ETag") ?? "";
}
