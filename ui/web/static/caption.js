// The chosen row in full, below the picture.

import { box, setText, showText } from "./dom.js";
import { showAction } from "./visible.js";

const words = box("caption-text");
const size = box("caption-size");
const detail = box("caption-detail");

/** @type {{row?: Row, text?: string}} */
let drawn = {};

/**
 * @param {Row | undefined} row
 * @param {string} text
 */
export function drawCaption(row, text) {
  if (row !== drawn.row) words.scrollTop = detail.scrollTop = 0;
  if (row !== drawn.row || text !== drawn.text) drawWords(row?.kind === "step", text);
  drawn = { row, text };

  // A command's output keeps its end in view, unless the person has scrolled back.
  const command = row?.step?.tool === "shell";
  const atEnd = command && detail.scrollHeight - detail.scrollTop - detail.clientHeight < 24;
  box("caption").classList.toggle("command", command);
  showText(detail, row?.detail);
  if (atEnd && row?.status === "running") detail.scrollTop = detail.scrollHeight;
}

/**
 * @param {boolean} isAction
 * @param {string} text
 */
function drawWords(isAction, text) {
  words.classList.toggle("action", isAction);
  if (isAction) return showAction(words, size, text);
  setText(words, text);
  showText(size, "");
}
