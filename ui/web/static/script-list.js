// The list of the person's scripts.

import { request } from "./api.js";
import { onEvent } from "./daemon.js";
import { box, make, setText } from "./dom.js";
import { whenText } from "./format.js";
import { attempt } from "./problem.js";
import { addressOf, showView } from "./script-views.js";
import { oneLine } from "./visible.js";

/** @param {library.Entry} entry */
function entryItem({ name, modified }) {
  const read = Object.assign(make("a", "name", oneLine(name)), { href: addressOf("read", name) });
  const run = Object.assign(make("a", "button", "Run…"), { href: addressOf("run", name), ariaLabel: `Run ${name}` });
  return make("li", "", read, make("span", "hint", whenText(modified)), run);
}

async function drawRecording() {
  /** @type {record.Status} */
  const { state } = await request("GET", "recording");
  box("recording-waits").hidden = state !== "recording" && state !== "review";
  setText(box("recording-waits-text"), state === "review" ? "A recording waits for you to review and save it." : "A recording is under way.");
}

/**
 * @param {string} _subject
 * @param {AbortSignal} visit
 */
export async function openList(_subject, visit) {
  /** @type {[wire.ScriptList, void]} */
  const [{ scripts, folder }] = await Promise.all([request("GET", "scripts"), drawRecording()]);
  visit.throwIfAborted();
  box("script-entries").replaceChildren(...scripts.map(entryItem));
  box("no-scripts").hidden = scripts.length > 0;
  setText(box("script-folder"), `Scripts are plain YAML files in ${folder}`);
  showView(box("script-list"));
}

onEvent(({ event }) => event.type === "recording_changed" && !box("script-list").hidden && attempt(drawRecording));
