// Text that a person approves, shown so that no part of it can hide or pass for another.
// The daemon spells out an action's invisible characters itself. Titles, paths, and what an
// older version logged or an older worker sent, are as they were written.

import { make, setText, showText } from "./dom.js";
import { countText } from "./format.js";

// Emoji and several scripts need a joiner or a variation selector after a character that is seen.
const ordinarySpelling = /[^\p{ASCII}\p{C}\p{Z}\p{DI}](?:[\ufe0e\ufe0f]\u200d?|[\u200c\u200d])/u;
const invisible = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{DI}\u2800]/u;
const either = new RegExp(`(${ordinarySpelling.source})|${invisible.source}`, "gu");

/** @param {string} character */
function spell(character) {
  const code = (character.codePointAt(0) ?? 0).toString(16);
  return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
}

/** @param {string} text */
export const visible = (text) => text.replace(either, (match, ordinary) => ordinary ?? spell(match));

/** @param {string} text */
export const oneLine = (text) => visible(text).replaceAll("\n", " ↵ ");

/** @param {string} run */
const countEmptyLines = (run) => `\n[${run.split("\n").length - 2} empty lines]\n`;

/** Laying out more would keep the page, and with it Stop, busy for seconds. */
const laidOutAtOnce = { lines: 5000, characters: 250_000 };

/**
 * Splits text into blocks that the browser lays out only as they come into view.
 * @param {string} text
 */
function lazyBlocks(text) {
  const blockLength = 4000;
  const blocks = [];
  for (let start = 0; start < text.length; ) {
    const room = text.slice(start, start + blockLength).replace(/[\ud800-\udbff]$/, ""); // no half of a character
    const piece = room.slice(0, room.lastIndexOf("\n") + 1) || room || text.slice(start);
    const inMidLine = start > 0 && text[start - 1] !== "\n";
    // The rest of a long line gets a block to itself, which is indented whole.
    const words = inMidLine ? piece.slice(0, piece.indexOf("\n") + 1) || piece : piece;
    blocks.push(make("span", inMidLine ? "lazy continued" : "lazy", words));
    start += words.length;
  }
  return blocks;
}

/**
 * Shows all of an action. Beside one that may not fit, note says how much there is to read.
 * @param {HTMLElement} element
 * @param {HTMLElement} note
 * @param {string} action
 */
export function showAction(element, note, action) {
  const fitsAnywhere = 200;
  const text = visible(action).replace(/\n(?:[ \t]*\n){3,}/g, countEmptyLines);
  const lines = text.split("\n").length;
  if (lines > laidOutAtOnce.lines || text.length > laidOutAtOnce.characters) element.replaceChildren(...lazyBlocks(text));
  else setText(element, text);
  showText(note, lines > 1 || text.length > fitsAnywhere ? `${countText(lines, "line")}, ${countText(text.length, "character")} in all` : "");
}
