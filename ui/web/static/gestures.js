// The person's mouse and keyboard on a private desktop that they have taken over.

import { refresher, request } from "./api.js";
import { box, button, part } from "./dom.js";
import { redraw } from "./pages.js";
import { report } from "./problem.js";

const canvas = part("live", HTMLCanvasElement);
const pasteTarget = part("paste-target", HTMLTextAreaElement);
export const leaveKey = "F8";
/** A wheel's event counts in pixels, lines or pages, by its deltaMode. This is how many of each make a notch. */
const perNotch = [100, 3, 0.125];
const mostNotches = 20;
/** A shorter text is typed before anyone could read a word about it. */
const longText = 100;

/** The task whose desktop is the person's, or "". */
let taskID = "";
let screen = { width: 1, height: 1 };
/** @type {Gesture[]} */
let unsent = [];
let sendingText = false;
/** On Linux a middle click also pastes the person's own selection into the page, which is not meant for the desktop. */
let middleClicked = false;

/**
 * @param {string} id empty while no desktop is the person's
 * @param {{width: number, height: number}} size
 */
export function allowGestures(id, size) {
  if (id !== taskID) unsent = [];
  taskID = id;
  screen = size;
}

export const isSendingText = () => sendingText;

/** Resolves once all that the person has done has reached the desktop. One request at a time keeps it in order. */
export const gesturesSent = refresher(async () => {
  const gestures = unsent;
  if (!gestures.length) return;
  unsent = [];
  noteSendingText(gestures.some(({ text = "" }) => text.length > longText));
  await request("POST", `tasks/${taskID}/gestures`, gestures).catch(report);
  noteSendingText(false);
});

/** @param {boolean} now */
function noteSendingText(now) {
  if (now !== sendingText) redraw();
  sendingText = now;
}

/** @param {Gesture} gesture */
function send(gesture) {
  if (!taskID) return;
  const last = unsent.at(-1);
  if (last?.kind === "move" && gesture.kind === "move") unsent.pop();
  if (last?.kind === "text" && gesture.kind === "text") last.text += gesture.text ?? "";
  else unsent.push(gesture);
  void gesturesSent();
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf({ ctrlKey, altKey, metaKey, shiftKey }) {
  return Object.entries({ ctrl: ctrlKey, alt: altKey, super: metaKey, shift: shiftKey }).flatMap(([name, held]) => (held ? [name] : []));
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

canvas.addEventListener("pointermove", (event) => send({ kind: "move", ...placeOf(event), modifiers: event.buttons ? modifiersOf(event) : [] }));
canvas.addEventListener("pointerdown", (event) => {
  if (!taskID || event.button > 2) return;
  middleClicked = event.button === 1;
  canvas.setPointerCapture(event.pointerId);
  send({ kind: "down", button: event.button + 1, ...placeOf(event), modifiers: modifiersOf(event) });
});
canvas.addEventListener("pointerup", (event) => {
  if (event.button <= 2) send({ kind: "up", button: event.button + 1, ...placeOf(event), modifiers: modifiersOf(event) });
});
canvas.addEventListener("mousedown", (event) => {
  if (!taskID) return;
  // With Shift the browser would select the page's text instead, and a paste would then go there.
  event.preventDefault();
  getSelection()?.removeAllRanges();
  canvas.focus({ preventScroll: true });
});
canvas.oncontextmenu = () => !taskID;

/** What is left over of a notch, across and down. A trackpad sends dozens of small events for each. */
const scrolled = { x: 0, y: 0 };

/**
 * @param {"x" | "y"} axis
 * @param {number} share of a notch
 */
function notchesAfter(axis, share) {
  const total = share + (scrolled[axis] * share < 0 ? 0 : scrolled[axis]);
  const notches = Math.trunc(total);
  // A wheel's own notch may be somewhat more than ours, and that must not add up.
  scrolled[axis] = Math.abs(share) >= 1 ? 0 : total - notches;
  return Math.max(-mostNotches, Math.min(mostNotches, notches));
}

canvas.addEventListener("wheel", (event) => {
  if (!taskID) return;
  event.preventDefault();
  // In this order: Firefox counts in pixels unless deltaMode is read first, and its lines are not three to a notch.
  const { deltaX, deltaY, deltaMode } = event;
  const unit = perNotch[deltaMode] ?? 1;
  const [dx, dy] = [notchesAfter("x", deltaX / unit), notchesAfter("y", deltaY / unit)];
  // The browser has already turned Shift and the wheel into a scroll across.
  if (dx || dy) send({ kind: "scroll", dx, dy, ...placeOf(event), modifiers: modifiersOf(event).filter((name) => name !== "shift" || !dx) });
});

/** Keys that send nothing by themselves. */
const silent = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock", "Dead", "Process", "Unidentified"];

/**
 * Whether the browser answers a key with a paste event.
 * @param {KeyboardEvent} event
 */
function pastes({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // In a layout without Latin letters, shortcuts go by the key's place.
  const isV = /^[ -~]$/.test(key) ? key.toLowerCase() === "v" : code === "KeyV";
  return key === "Paste" || (key === "Insert" && shiftKey) || (isV && (metaKey || (ctrlKey && !altKey)));
}

const returnFocus = () => document.activeElement === pasteTarget && canvas.focus({ preventScroll: true });

box("screen").addEventListener("keydown", (event) => {
  middleClicked = false;
  if (!taskID || silent.includes(event.key)) return;
  if (pastes(event)) {
    // Firefox answers some of these keys only in a text field.
    pasteTarget.focus({ preventScroll: true });
    return void setTimeout(returnFocus);
  }
  event.preventDefault();
  if (event.key === leaveKey) return (button("resume").disabled ? box("live-hint") : button("resume")).focus();
  const modifiers = event.getModifierState("AltGraph") ? [] : modifiersOf(event);
  if ([...event.key].length === 1 && modifiers.every((name) => name === "shift")) send({ kind: "text", text: event.key });
  else send({ kind: "key", text: [...modifiers, event.key === " " ? "space" : event.key].join("+") });
});

// The two desktops share no clipboard, so a paste is typed.
document.addEventListener("paste", (event) => {
  if (!box("screen").contains(document.activeElement)) return;
  event.preventDefault(); // or Chromium offers the same paste a second time
  const text = event.clipboardData?.getData("text/plain").replaceAll("\r", "");
  if (text && !middleClicked) send({ kind: "text", text });
});
