// The control bar, which is always in view.

import { refresher, request } from "./api.js";
import { onPress, Question } from "./buttons.js";
import { controlsTask, stopsAll } from "./controls.js";
import { onConnected, onConnection, onEvent, onStatus, reloadStatus } from "./daemon.js";
import { box, button, make, part, setText } from "./dom.js";
import { gesturesSent } from "./gestures.js";
import { redraw } from "./pages.js";
import { oneLine } from "./visible.js";
import { isLive, showStatus } from "./format.js";

/** The task that Pause, Resume and Stop act on. */
let taskID = "";

controlsTask(button("pause"), "pause", () => taskID);
controlsTask(button("stop"), "stop", () => taskID);
stopsAll(button("stop-all"), "tasks");
onPress(button("resume"), async () => {
  const paused = taskID;
  await gesturesSent();
  await request("POST", `tasks/${paused}/control`, { action: "resume" });
});
new Question(box("mcp-stopped")).onAnswer(button("resume-mcp"), () => request("POST", "mcp/resume", {}).then(reloadStatus));

/** @type {wire.LiveTask[]} This machine's, oldest first, whatever the history shows. */
let liveTasks = [];

const reloadLive = refresher(async () => {
  liveTasks = await request("GET", "live");
  redraw();
});

onConnected(reloadLive);
onEvent(({ event: { task_id, status, type } }) => {
  const known = liveTasks.find((task) => task.id === task_id);
  const changed = known ? status && status !== known.status : isLive(status);
  // An ending always counts, as a load that is under way may still list its task.
  if ((changed && type !== "task_changed") || type === "run_finished") void reloadLive();
});
onStatus(drawHotkey);
onConnection((connection) => connection !== "connected" && drawHotkey(undefined));

/** The task that the bar is for while none is open: the oldest that is at work. */
export const leadingTask = () => liveTasks.find((task) => task.status !== "queued") ?? liveTasks[0];

/** @param {wire.LiveTask | undefined} task */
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
function drawHotkey(status) {
  const hint = box("hotkey");
  const chord = status?.hotkey ?? "";
  hint.classList.toggle("unarmed", !chord);
  box("mcp-stopped").hidden = !status?.mcp_stopped;
  hint.title = status?.desktop_problem ?? "";
  if (chord) hint.replaceChildren(make("kbd", "", chord), " stops everything");
  else setText(hint, status ? "No stop chord is armed" : "Not connected");
}
