// The list of rows. Only those in view exist, so its length costs nothing.

import { box, make, perFrame, setText, syncList } from "./dom.js";
import { plainText } from "./markdown.js";
import { showPicture } from "./pictures.js";
import { oneLine } from "./visible.js";
import { countText, showStatus, timeText, tokensOf } from "./format.js";

/** @import { TimelineModel } from "./timeline-model.js" */

/** As task.css has it. */
const rowRems = 4.25;
const spareRows = 3;
const previewLength = 300;
const view = box("timeline");
const list = box("rows");

const rowHeight = () => rowRems * parseFloat(getComputedStyle(document.documentElement).fontSize);

/**
 * @param {Row} row
 * @param {TimelineModel} timeline
 */
export function textOf(row, timeline) {
  if (row.text || row.kind !== "reply") return row.text;
  if (row.status === "ok") return "Chose what to do next";
  return timeline.statusOf(row) === "running" ? "Thinking…" : "No answer";
}

/**
 * The beginning of a row's text. The caption shows all of it.
 * @param {Row} row
 * @param {TimelineModel} timeline
 */
function previewOf(row, timeline) {
  const text = textOf(row, timeline);
  const beginning = text.length > previewLength ? `${text.slice(0, previewLength)}…` : text;
  if (row.kind === "reply" || row.status === "needs_input") return plainText(beginning);
  if (row.step) return `${row.step.n}. ${oneLine(beginning)}`;
  return row.kind === "note" ? oneLine(beginning) : beginning;
}

/** @param {number} ms */
function spanText(ms) {
  if (ms < 1000) return `${ms} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

/**
 * Says how long a row took, apart from its wait for the person, and when it was.
 * @param {Row} row
 */
export function factsOf({ kind, at, until, waited, usage }) {
  const took = until && spanText(Math.max(0, Date.parse(until) - Date.parse(at) - waited));
  const wait = until && waited > 0 && `waited ${spanText(waited)} for you`;
  return [kind === "message" && "You", took, wait, usage && countText(tokensOf(usage), "token"), timeText(at)].filter(Boolean).join(" · ");
}

export class TimelineView {
  /** @type {TimelineModel | undefined} */
  #model;
  #selected = 0;
  #count = 0;
  #following = true;
  /** The person has scrolled the selected row out of view, and is not to be pulled back. */
  #away = false;

  /** @param {(index: number) => void} select */
  constructor(select) {
    const redraw = perFrame(() => this.#drawRows());
    view.addEventListener("scroll", () => {
      const top = this.#selected * rowHeight() - view.scrollTop;
      this.#away = top <= -rowHeight() || top >= view.clientHeight;
      redraw();
    });
    new ResizeObserver(() => {
      this.#reveal();
      redraw();
    }).observe(view);
    list.onclick = (event) => select(Math.floor((event.clientY - list.getBoundingClientRect().top) / rowHeight()));
    view.onkeydown = (event) => {
      const page = Math.floor(view.clientHeight / rowHeight());
      const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
      if (move === undefined) return;
      event.preventDefault();
      // Noted at once, as the next key may come before the next frame.
      this.#selected = Math.max(0, Math.min(this.#count - 1, this.#selected + move));
      this.#away = this.#following = false;
      this.#reveal();
      select(this.#selected);
    };
  }

  /**
   * @param {TimelineModel} timeline
   * @param {number} selected
   * @param {boolean} following whether the selection moves on by itself
   */
  draw(timeline, selected, following) {
    const isNew = timeline !== this.#model;
    const moved = selected !== this.#selected;
    if (isNew) list.replaceChildren();
    if (isNew || (!following && moved) || (following && !this.#following)) this.#away = false;
    const grew = following && timeline.rows.length !== this.#count;
    this.#model = timeline;
    this.#selected = selected;
    this.#following = following;
    this.#count = timeline.rows.length;
    list.style.height = `${this.#count * rowRems}rem`;
    if (isNew || moved || grew) this.#reveal();
    this.#drawRows();
  }

  /** Scrolls to the selected row. While following, the notes that have come after it show too, as far as they fit. */
  #reveal() {
    if (this.#away) return;
    const last = this.#following ? this.#count - 1 : this.#selected;
    view.scrollTop = Math.min(this.#selected * rowHeight(), Math.max(view.scrollTop, (last + 1) * rowHeight() - view.clientHeight));
  }

  #drawRows() {
    const timeline = this.#model;
    if (!timeline) return;
    const first = Math.max(0, Math.floor(view.scrollTop / rowHeight()) - spareRows);
    const rows = timeline.rows.slice(first, first + Math.ceil(view.clientHeight / rowHeight()) + 2 * spareRows).map((row, i) => ({ row, index: first + i }));
    const elements = syncList(list, rows, ({ index }) => String(index), ({ row, index }) => createRow(row, index));
    rows.forEach(({ row, index }, i) => {
      const element = /** @type {HTMLElement} */ (elements[i]);
      /** @param {string} selector */
      const inside = (selector) => /** @type {HTMLElement} */ (element.querySelector(selector));
      element.ariaSelected = String(index === this.#selected);
      setText(inside(".text"), previewOf(row, timeline));
      setText(inside(".when"), factsOf(row));
      showStatus(inside(".pill"), row.kind === "reply" && row.status === "ok" ? "" : timeline.statusOf(row));
      const thumbnail = element.querySelector("img");
      if (thumbnail && row.screenshot) showPicture(thumbnail, timeline.taskID, row.screenshot.id);
    });
    if (rows.some(({ index }) => index === this.#selected)) view.setAttribute("aria-activedescendant", `row-${this.#selected}`);
    else view.removeAttribute("aria-activedescendant");
  }
}

/**
 * @param {Row} row
 * @param {number} index
 */
function createRow(row, index) {
  const element = make("div", "row", make("div", "", make("p", "text"), make("p", "facts", make("span", "pill"), make("span", "when"))));
  Object.assign(element, { id: `row-${index}`, role: "option" });
  element.dataset.kind = row.kind;
  if (row.depth) element.style.borderLeft = `${row.depth * 14}px solid var(--sunk)`;
  element.style.top = `${index * rowRems}rem`;
  if (row.kind === "step") {
    const thumbnail = Object.assign(make("img", ""), { alt: "", decoding: "async" });
    thumbnail.style.visibility = "hidden";
    thumbnail.onload = () => (thumbnail.style.visibility = "");
    thumbnail.onerror = () => (thumbnail.style.visibility = "hidden");
    element.append(thumbnail);
  }
  return element;
}
