// When a press counts. Every button that changes something is wired up here:
//
//   - onPress and onSubmit act once, however the press is repeated.
//   - A Question's answers also wait until it has been on screen long enough to be seen.
//   - onStop, for Stop and Pause, never waits.

import { perFrame } from "./dom.js";
import { attempt } from "./problem.js";

/** In milliseconds. It is longer than a slow double click. */
const timeToSee = 800;

/**
 * The latest press that counted. Its effect may put anything under the pointer or the focus,
 * so until timeToSee after that effect, a click in the same area or the same key is a repeat.
 * @type {{area: DOMRect, key: string, working: boolean, until: number}}
 */
let latest = { area: new DOMRect(), key: "", working: false, until: 0 };

/** When the key or mouse button that is down now went down. */
let heldSince = Infinity;
/** The last key pressed, or "" if the pointer was used since. */
let lastKey = "";

/** @type {Set<Question>} */
const questions = new Set();
/** @type {WeakSet<EventTarget>} */
const stopButtons = new WeakSet();

/**
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
async function act(button, work) {
  const press = { area: button.getBoundingClientRect(), key: lastKey, working: true, until: performance.now() + timeToSee };
  latest = press;
  await attempt(work);
  press.working = false;
  press.until = performance.now() + timeToSee;
  reviewSoon();
}

/**
 * Returns a handler that does nothing while its last work is under way. The button is marked as disabled for timeToSee longer.
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
function oneAtATime(button, work) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    button.ariaDisabled = "true";
    await act(button, work);
    busy = false;
    setTimeout(() => (button.ariaDisabled = String(busy)), timeToSee);
  };
}

/**
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
export function onPress(button, work) {
  const press = oneAtATime(button, work);
  button.onclick = () => {
    if (button.ariaDisabled !== "true") void press();
  };
}

/**
 * Work must empty the form's required field, so that a new submission can only be new text.
 * @param {HTMLButtonElement} button the one that submits its form
 * @param {() => unknown} work
 */
export function onSubmit(button, work) {
  const submit = oneAtATime(button, work);
  button.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!button.disabled) void submit();
  });
}

/**
 * @param {HTMLButtonElement} button
 * @param {() => unknown} work
 */
export function onStop(button, work) {
  stopButtons.add(button);
  button.onclick = () => act(button, work);
}

/** Something on the page that asks, with the buttons that answer it. */
export class Question {
  #element;
  #subject;
  /** @type {HTMLButtonElement[]} */
  #answers = [];
  #busy = false;
  /** How it looks, and since when it has been drawn so. */
  #look = "";
  #since = Infinity;

  /**
   * @param {HTMLElement} element
   * @param {() => string} [subject] names what is asked about, if the element is used for more than one thing
   */
  constructor(element, subject = () => "") {
    this.#element = element;
    this.#subject = subject;
    questions.add(this);
  }

  /**
   * @param {HTMLButtonElement} button
   * @param {() => unknown} work should resolve only once the page knows its effect
   */
  onAnswer(button, work) {
    this.#answers.push(button);
    button.disabled = true;
    button.onclick = async (event) => {
      // The time of the press itself, as a busy page handles it late.
      const pressed = Math.min(heldSince, event.timeStamp);
      if (this.#busy || this.#currentLook() !== this.#look || pressed < this.#since + timeToSee) return reviewSoon();
      this.#busy = true;
      this.restart();
      await act(button, work);
      this.#busy = false;
    };
  }

  /** Empty while it cannot be seen. */
  #currentLook() {
    if (document.hidden || !this.#element.checkVisibility()) return "";
    const places = this.#answers.map((button) => button.getBoundingClientRect()).map(({ x, y }) => [Math.round(x), Math.round(y)]);
    return JSON.stringify([this.#subject(), places]);
  }

  /** Forgets that it has been seen. */
  restart() {
    this.#look = "";
    this.#since = Infinity;
    reviewSoon();
  }

  /** Notes how it looks in this frame, and returns how long its answers have yet to wait. */
  review() {
    if (!this.#element.isConnected) questions.delete(this);
    const look = this.#busy ? "" : this.#currentLook();
    if (look !== this.#look) this.#since = look ? performance.now() : Infinity;
    this.#look = look;
    const wait = Math.max(this.#since + timeToSee, latest.until) - performance.now();
    for (const button of this.#answers) {
      const waiting = wait > 0;
      // Disabling the focused button would lose the keyboard's place.
      const disabled = waiting && button !== document.activeElement;
      if (button.ariaDisabled !== String(waiting)) button.ariaDisabled = String(waiting);
      if (button.disabled !== disabled) button.disabled = disabled;
    }
    return wait;
  }
}

let nextReview = 0;

const reviewSoon = perFrame(() => {
  const waits = [...questions].map((question) => question.review());
  const soonest = Math.min(...waits.filter((wait) => wait > 0));
  clearTimeout(nextReview);
  if (soonest < Infinity) nextReview = setTimeout(reviewSoon, soonest);
});

new MutationObserver(reviewSoon).observe(document.body, { subtree: true, childList: true, attributes: true });
addEventListener("scroll", reviewSoon, true);
addEventListener("resize", reviewSoon);
document.addEventListener("visibilitychange", () => questions.forEach((question) => question.restart()));

/**
 * Keeps an event from whatever it would reach, unless that is Stop or Pause.
 * @param {Event} event
 */
function drop(event) {
  if (event.target && stopButtons.has(event.target)) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {MouseEvent} event */
function dropRepeatedClick(event) {
  if (event.detail === 0) return; // it came from a key
  const { area, working, until } = latest;
  const inArea = event.x >= area.left && event.x <= area.right && event.y >= area.top && event.y <= area.bottom;
  const soon = working || Math.min(heldSince, event.timeStamp) < until;
  // A person may have set their system's double click to be slower still.
  const countedAsRepeat = event.detail > 1;
  if (inArea && (soon || countedAsRepeat)) drop(event);
  else if (!soon) latest.area = new DOMRect();
}

/** @param {KeyboardEvent} event */
function dropRepeatedKey(event) {
  if (!event.repeat) heldSince = event.timeStamp;
  if (event.key !== latest.key) latest.key = "";
  lastKey = event.key;
  if (activates(event) && (event.repeat || (latest.key && event.timeStamp < latest.until))) drop(event);
}

/**
 * Whether a key presses a button or submits a form, and is not typed.
 * @param {KeyboardEvent} event
 */
function activates({ key, target, ctrlKey, metaKey }) {
  if (target instanceof HTMLButtonElement) return key === "Enter" || key === " ";
  if (target instanceof HTMLTextAreaElement) return key === "Enter" && (ctrlKey || metaKey);
  return key === "Enter" && target instanceof HTMLInputElement;
}

/** @param {PointerEvent} event */
function notePointerDown(event) {
  heldSince = event.timeStamp;
  lastKey = latest.key = "";
}

addEventListener("click", dropRepeatedClick, true);
addEventListener("keydown", dropRepeatedKey, true);
addEventListener("keypress", dropRepeatedKey, true);
addEventListener("pointerdown", notePointerDown, true);
// The click that a release makes comes before the timer.
for (const release of ["keyup", "pointerup", "pointercancel"]) addEventListener(release, () => setTimeout(() => (heldSince = Infinity)), true);
