// The chosen row in full, below the picture.

import { box, setText, showText } from "./dom.js";
import { showStatus } from "./format.js";
import { showMarkdown } from "./markdown.js";
import { factsOf, textOf } from "./timeline.js";
import { showAction } from "./visible.js";

/** @import { TimelineModel } from "./timeline-model.js" */

const words = box("caption-text");
const reply = box("caption-reply");
const size = box("caption-size");
const detail = box("caption-detail");

/** @type {Record<Row["kind"], string>} */
const headings = { message: "Message", reply: "The model", step: "Step", note: "Note", end: "The end" };

/** @type {{row?: Row, text?: string}} */
let drawn = {};

/**
 * @param {Row | undefined} row
 * @param {TimelineModel} timeline
 */
export function drawCaption(row, timeline) {
  const text = row ? textOf(row, timeline) : "Nothing has happened yet.";
  if (row !== drawn.row) words.scrollTop = reply.scrollTop = detail.scrollTop = 0;
  if (row !== drawn.row || text !== drawn.text) drawWords(row?.kind, text);
  drawn = { row, text };

  box("caption-head").hidden = !row;
  if (row) {
    setText(box("caption-title"), row.step ? `Step ${row.step.n}` : headings[row.kind]);
    showStatus(box("caption-status"), timeline.statusOf(row));
    setText(box("caption-facts"), factsOf(row));
  }
  showText(box("caption-notice"), row?.notice);

  // A command's output keeps its end in view, unless the person has scrolled back.
  const command = row?.step?.tool === "shell";
  const atEnd = command && detail.scrollHeight - detail.scrollTop - detail.clientHeight < 24;
  box("caption").classList.toggle("command", command);
  showText(detail, row?.detail);
  if (atEnd && row?.status === "running") detail.scrollTop = detail.scrollHeight;
}

/**
 * @param {Row["kind"] | undefined} kind
 * @param {string} text
 */
function drawWords(kind, text) {
  reply.hidden = kind !== "reply";
  words.hidden = kind === "reply";
  words.classList.toggle("action", kind === "step");
  if (kind === "step") return showAction(words, size, text);
  showText(size, "");
  if (kind === "reply") showMarkdown(reply, text);
  else setText(words, text);
}
