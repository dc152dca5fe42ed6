// The list of a task's waiting changes, of which the person picks those to keep.

import { request } from "./api.js";
import { box, make, setText } from "./dom.js";
import { countText, sentence } from "./format.js";
import { redraw } from "./pages.js";
import { oneLine, visible } from "./visible.js";

/** The list is never cut. Its parts are built as they come into view, or a long one would keep the page, and with it Stop, busy. */
const partLength = 500;
const lineRems = 1.9;

const view = box("change-list");

export class ChangeList {
  /** @type {Set<changes.Change>} */
  #left;
  /** @type {Map<changes.Change, HTMLInputElement>} */
  #boxes = new Map();
  #taskID;

  /**
   * @param {string} taskID
   * @param {changes.Change[]} all
   * @param {ChangeList} [earlier] what the person has unticked there stays so
   */
  constructor(taskID, all, earlier) {
    const leftBefore = new Set(earlier && [...earlier.#left].map(({ path }) => path));
    this.#left = new Set(all.filter(({ path }) => leftBefore.has(path)));
    this.#taskID = taskID;
    this.all = all;
    this.folder = commonFolder(all);
    const parts = [];
    for (let start = 0; start < all.length; start += partLength) parts.push(this.#createPart(all.slice(start, start + partLength), start === 0));
    view.replaceChildren(...parts);
  }

  get pickedCount() {
    return this.all.length - this.#left.size;
  }

  get picked() {
    return this.all.filter((change) => !this.#left.has(change));
  }

  /**
   * @param {changes.Change[]} some
   * @param {boolean} picked
   */
  pick(some, picked) {
    for (const change of some) {
      if (picked) this.#left.delete(change);
      else this.#left.add(change);
      Object.assign(this.#boxes.get(change) ?? {}, { checked: picked });
    }
    redraw();
  }

  /**
   * Keeping a folder keeps all that is in it. So its contents follow it, and it cannot stay picked without one of them.
   * @param {changes.Change} change
   * @param {boolean} picked
   */
  #toggle(change, picked) {
    const related = this.all.filter((other) => other.path.startsWith(`${change.path}/`) || (!picked && change.path.startsWith(`${other.path}/`)));
    this.pick([change, ...related], picked);
  }

  /**
   * @param {changes.Change[]} some
   * @param {boolean} atOnce
   */
  #createPart(some, atOnce) {
    const list = make("ul", "");
    const fill = () => list.replaceChildren(...some.map((change) => this.#createItem(change)));
    if (atOnce) {
      fill();
      return list;
    }
    list.style.minHeight = `${some.length * lineRems}rem`;
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      fill();
    }, { root: view, rootMargin: "100%" });
    observer.observe(list);
    return list;
  }

  /** @param {changes.Change} change */
  #createItem(change) {
    const { kind, path, from, folder, note, conflict } = change;
    const choice = Object.assign(make("input", ""), { type: "checkbox", checked: !this.#left.has(change) });
    choice.onchange = () => this.#toggle(change, choice.checked);
    this.#boxes.set(change, choice);
    /** @param {string} full */
    const inFolder = (full) => oneLine(full.slice(this.folder.length));
    const name = make("span", "path", from ? `${inFolder(from)} → ` : "", inFolder(path), folder ? "/" : "");
    const item = make("li", "", make("label", "", choice, make("span", "kind", sentence(kind)), name));
    item.dataset.kind = kind;
    if (!folder && kind !== "renamed") item.append(this.#createDiffButton(item, path));
    if (note) item.append(make("p", "hint", sentence(oneLine(note))));
    if (conflict) item.append(make("p", "conflict", `Keep would leave this alone: ${oneLine(conflict)}`));
    return item;
  }

  /**
   * @param {HTMLElement} item
   * @param {string} path
   */
  #createDiffButton(item, path) {
    const toggle = Object.assign(make("button", "quiet", "Show"), { ariaExpanded: "false" });
    const diff = make("div", "diff");
    toggle.onclick = async () => {
      const opening = !diff.isConnected;
      toggle.ariaExpanded = String(opening);
      setText(toggle, opening ? "Hide" : "Show");
      if (!opening) return diff.remove();
      item.append(diff);
      /** @type {changes.Diff} */
      const { text, omitted } = await request("GET", `tasks/${this.#taskID}/changes/diff?${new URLSearchParams({ path })}`).catch((error) => ({ omitted: error.message }));
      diff.replaceChildren(...(text ? diffBlocks(text) : [make("p", "hint", sentence(oneLine(omitted ?? "the contents are the same")))]));
    };
    return toggle;
  }
}

/**
 * The innermost folder that holds all the changes, with its last slash. The list's paths start there.
 * @param {changes.Change[]} all
 */
function commonFolder(all) {
  let folder = all[0]?.path.replace(/[^/]*$/, "") ?? "";
  for (const { path, from = path } of all) {
    while (folder && !(path.startsWith(folder) && from.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  }
  return folder;
}

/** @type {Record<string, string>} By a line's first character. */
const lineStyles = { "+": "added", "-": "removed", "@": "place" };

/**
 * Makes a block of each run of like lines, without the heading that names the file.
 * @param {string} text a unified diff
 */
function diffBlocks(text) {
  const hunks = text.slice(Math.max(0, text.search(/^@@/m))).replaceAll("\r\n", "\n");
  const runs = visible(hunks).match(/^([^\n])[^\n]*\n?(?:\1[^\n]*\n?){0,200}/gm) ?? [];
  return runs.map((run) => make("p", `action ${lineStyles[run.charAt(0)] ?? ""}`, run));
}

/**
 * Counts each kind, in the list's order.
 * @param {changes.Change[]} all
 */
export function tallyText(all) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { kind } of all) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const conflicts = all.filter((change) => change.conflict).length;
  const kinds = [...counts].map(([kind, count]) => `${count.toLocaleString()} ${kind}`);
  return [...kinds, ...(conflicts ? [countText(conflicts, "conflict")] : [])].join(", ");
}
