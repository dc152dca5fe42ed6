// The list of rows. Only those in view exist, so its length costs nothing.

import { box, make, perFrame, setText, syncList } from "./dom.js";
import { showPicture } from "./pictures.js";
import { oneLine } from "./visible.js";
import { countText, durationText, showStatus, timeText, tokensOf } from "./format.js";

/** @import { TimelineModel } from "./timeline-model.js" */

const rowHeight = 64;
const spareRows = 3;
const previewLength = 300;
const view = box("timeline");
const list = box("rows");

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
  return row.kind === "step" || row.kind === "note" ? oneLine(beginning) : beginning;
}

/** @param {Row} row */
function factsOf(row) {
  return [row.kind === "message" && "You", timeText(row.at), row.until && durationText(row.at, row.until), row.usage && countText(tokensOf(row.usage), "token")]
    .filter(Boolean)
    .join(" · ");
}

export class TimelineView {
  /** @type {TimelineModel | undefined} */
  #model;
  #selected = 0;
  #shown = -1;
  #count = 0;

  /** @param {(index: number) => void} select */
  constructor(select) {
    const redraw = perFrame(() => this.#drawRows());
    view.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(view);
    list.onclick = (event) => select(Math.floor((event.clientY - list.getBoundingClientRect().top) / rowHeight));
    view.onkeydown = (event) => {
      const page = Math.floor(view.clientHeight / rowHeight);
      const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
      if (move === undefined) return;
      event.preventDefault();
      // Noted at once, as the next key may come before the next frame.
      this.#selected = Math.max(0, Math.min(this.#count - 1, this.#selected + move));
      select(this.#selected);
    };
  }

  /**
   * @param {TimelineModel} timeline
   * @param {number} selected
   * @param {boolean} following whether the selection moves on by itself
   */
  draw(timeline, selected, following) {
    if (timeline !== this.#model) {
      list.replaceChildren();
      this.#shown = -1;
    }
    // A person who has scrolled back to read is not pulled away.
    const reading = following && this.#shown >= 0 && list.offsetHeight - view.scrollTop - view.clientHeight > 2 * rowHeight && this.#shown >= this.#count - spareRows;
    this.#model = timeline;
    this.#selected = selected;
    this.#count = timeline.rows.length;
    list.style.height = `${this.#count * rowHeight}px`;
    if (selected !== this.#shown && !reading) {
      view.scrollTop = Math.min(selected * rowHeight, Math.max(view.scrollTop, (selected + 1) * rowHeight - view.clientHeight));
    }
    this.#shown = selected;
    view.setAttribute("aria-activedescendant", `row-${selected}`);
    this.#drawRows();
  }

  #drawRows() {
    const timeline = this.#model;
    if (!timeline) return;
    const first = Math.max(0, Math.floor(view.scrollTop / rowHeight) - spareRows);
    const rows = timeline.rows.slice(first, first + Math.ceil(view.clientHeight / rowHeight) + 2 * spareRows).map((row, i) => ({ row, index: first + i }));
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
      if (thumbnail && row.screenshot) showPicture(thumbnail, row.screenshot.id);
    });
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
  element.style.top = `${index * rowHeight}px`;
  if (row.kind === "step") {
    const thumbnail = Object.assign(make("img", ""), { alt: "", decoding: "async" });
    thumbnail.style.visibility = "hidden";
    thumbnail.onload = () => (thumbnail.style.visibility = "");
    thumbnail.onerror = () => (thumbnail.style.visibility = "hidden");
    element.append(thumbnail);
  }
  return element;
}
