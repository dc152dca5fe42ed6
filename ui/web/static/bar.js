// The control bar, which is always in view.

import { request } from "./api.js";
import { onPress } from "./buttons.js";
import { controlsTask, stopsAll } from "./controls.js";
import { box, button, make, part, setText } from "./dom.js";
import { oneLine } from "./visible.js";
import { isLive, showStatus } from "./format.js";

/** The task that Pause, Resume and Stop act on. */
let taskID = "";

controlsTask(button("pause"), "pause", () => taskID);
controlsTask(button("stop"), "stop", () => taskID);
stopsAll(button("stop-all"), "tasks");
onPress(button("resume"), () => request("POST", `tasks/${taskID}/control`, { action: "resume" }));

/** @param {Task | undefined} task */
export function drawControls(task) {
  const focused = document.activeElement;
  taskID = task?.id ?? "";
  showStatus(box("now-status"), task?.status ?? "");
  const title = part("now-title", HTMLAnchorElement);
  Object.assign(title, { href: `#${taskID}`, hidden: !task });
  setText(title, oneLine(task?.title ?? ""));
  button("pause").disabled = !isLive(task?.status) || task?.status === "paused";
  button("resume").disabled = task?.status !== "paused";
  button("stop").disabled = !isLive(task?.status);
  // A disabled button would drop the keyboard's place. It goes to no button, so that a second Enter does nothing.
  if (focused instanceof HTMLButtonElement && focused.disabled && box("bar").contains(focused)) title.focus();
}

/** @param {DaemonStatus | undefined} status undefined while the daemon cannot be reached */
export function drawHotkey(status) {
  const hint = box("hotkey");
  const chord = status?.hotkey ?? "";
  hint.classList.toggle("unarmed", !chord);
  box("mcp-stopped").hidden = !status?.mcp_stopped;
  hint.title = status?.desktop_problem ?? "";
  if (chord) hint.replaceChildren(make("kbd", "", chord), " stops everything");
  else setText(hint, status ? "No stop chord is armed" : "Not connected");
}
