// Wires a task's page and the control bar to the address and to the daemon.

import { request } from "./api.js";
import { drawControls, drawHotkey } from "./bar.js";
import { Question } from "./buttons.js";
import { grants } from "./consent.js";
import { onConnection, onEvent, onStatus, reloadStatus } from "./daemon.js";
import { box, button } from "./dom.js";
import { isLive } from "./format.js";
import { history } from "./history.js";
import { addPage, onDraw, openTaskID, redraw } from "./pages.js";
import { TaskPage } from "./task.js";

const page = new TaskPage(redraw);

addPage("task", {
  open(taskID) {
    page.open(taskID);
    return page.reload();
  },
  close: () => page.open(""),
});

onDraw(() => {
  const live = history.tasks.filter((task) => isLive(task.status));
  page.draw(grants);
  drawControls(openTaskID() ? page.task : (live.findLast((task) => task.status !== "queued") ?? live.at(-1)));
});

onEvent((numbered) => {
  const { event } = numbered;
  if (event.type === "mcp_changed") return void reloadStatus();
  if (event.type === "log_failed" || event.task_id !== openTaskID()) return;
  if (event.type === "task_deleted") location.hash = "";
  else page.timeline?.receive(numbered);
  if (event.type === "run_finished") void page.reload();
});

onConnection((connection) => {
  page.timeline?.interrupt();
  if (connection === "connected") void page.reload();
  else drawHotkey(undefined);
});

onStatus(drawHotkey);
new Question(box("mcp-stopped")).onAnswer(button("resume-mcp"), () => request("POST", "mcp/resume", {}).then(reloadStatus));
