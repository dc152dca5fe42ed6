// A private desktop as it is now, and the person's hands on it while its run is paused.

import { call, refresher, request, sleep } from "./api.js";
import { box, part, showText } from "./dom.js";
import { report } from "./problem.js";
import { setShape } from "./screenshot-view.js";

const canvas = part("live", HTMLCanvasElement);
const leaveKey = "F8";
const pixelsPerNotch = 100;
const longestLook = 3000;

/** The task being watched, or "". */
let watched = "";
let yours = false;
let tag = "";
let screen = { width: 1, height: 1 };
/** @type {Gesture[]} */
let unsent = [];

/**
 * @param {string} taskID empty to stop watching
 * @param {boolean} paused
 * @param {() => void} redraw called when the first picture has come
 * @returns {boolean} whether the live view is showing
 */
export function drawLive(taskID, paused, redraw) {
  if (taskID !== watched) {
    watched = taskID;
    tag = "";
    unsent = [];
    onFirstPicture = redraw;
    void watch();
  }
  const showing = tag !== "";
  yours = showing && paused;
  canvas.hidden = !showing;
  canvas.classList.toggle("yours", yours);
  canvas.tabIndex = yours ? 0 : -1;
  const hint = yours ? `The desktop is yours: click it and type. ${leaveKey} takes the keyboard back. Nothing that you do here is logged.` : "Live. Pause to take this desktop over.";
  showText(box("live-hint"), showing ? hint : "");
  return showing;
}

let onFirstPicture = () => {};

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
  screen = { width, height };
  setShape(width, height);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  bitmap.close();
  if (!tag) onFirstPicture();
  tag = response.headers.get("ETag") ?? "";
}

// One request at a time keeps the gestures in order.
const flush = refresher(async () => {
  const gestures = unsent;
  unsent = [];
  if (gestures.length && yours) await request("POST", `tasks/${watched}/gestures`, gestures).catch(report);
});

/** @param {Gesture} gesture */
function send(gesture) {
  if (!yours) return;
  const last = unsent.at(-1);
  if (last?.kind === "move" && gesture.kind === "move") unsent.pop();
  if (last?.kind === "text" && gesture.kind === "text") last.text += gesture.text ?? "";
  else unsent.push(gesture);
  void flush();
}

/** @param {MouseEvent} event */
function placeOf(event) {
  const area = canvas.getBoundingClientRect();
  /**
   * @param {number} share
   * @param {number} size
   */
  const pixel = (share, size) => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
  return { x: pixel((event.clientX - area.left) / area.width, screen.width), y: pixel((event.clientY - area.top) / area.height, screen.height) };
}

canvas.addEventListener("pointermove", (event) => send({ kind: "move", ...placeOf(event) }));
canvas.addEventListener("pointerdown", (event) => {
  if (!yours || event.button > 2) return;
  canvas.setPointerCapture(event.pointerId);
  send({ kind: "down", button: event.button + 1, ...placeOf(event) });
});
canvas.addEventListener("pointerup", (event) => {
  if (event.button <= 2) send({ kind: "up", button: event.button + 1, ...placeOf(event) });
});
canvas.oncontextmenu = () => !yours;
canvas.addEventListener("wheel", (event) => {
  if (!yours) return;
  event.preventDefault();
  /** @param {number} pixels */
  const notches = (pixels) => Math.sign(pixels) * Math.min(10, Math.ceil(Math.abs(pixels) / pixelsPerNotch));
  send({ kind: "scroll", dx: notches(event.deltaX), dy: notches(event.deltaY), ...placeOf(event) });
});

/** Keys that send nothing by themselves. */
const silent = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock", "Dead", "Process", "Unidentified"];

canvas.addEventListener("keydown", (event) => {
  const pasting = (event.ctrlKey || event.metaKey) && event.key === "v";
  if (!yours || pasting || silent.includes(event.key)) return;
  event.preventDefault();
  if (event.key === leaveKey) return box("resume").focus();
  const modifiers = event.getModifierState("AltGraph") ? [] : [event.ctrlKey && "ctrl", event.altKey && "alt", event.metaKey && "super"].filter(Boolean);
  if ([...event.key].length === 1 && !modifiers.length) send({ kind: "text", text: event.key });
  else send({ kind: "key", text: [...modifiers, event.shiftKey && "shift", event.key === " " ? "space" : event.key].filter(Boolean).join("+") });
});

// The two desktops share no clipboard, so a paste is typed.
document.addEventListener("paste", (event) => {
  if (document.activeElement === canvas) send({ kind: "text", text: event.clipboardData?.getData("text/plain").replaceAll("\r", "") ?? "" });
});
