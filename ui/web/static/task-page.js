// Wires a task's page and the control bar to the address and to the daemon.

import { drawControls, leadingTask } from "./bar.js";
import { grants } from "./consent.js";
import { onConnection, onEvent, reloadStatus } from "./daemon.js";
import { isLive } from "./format.js";
import { addPage, onDraw, openTaskID } from "./pages.js";
import { TaskPage } from "./task.js";

/** A worker stores the picture of a stop just after it has reported the ending. */
const stopPictureLag = 1000;

const page = new TaskPage();

addPage("task", {
  open(taskID) {
    page.open(taskID);
    return page.reload();
  },
  close: () => page.open(""),
});

onDraw(() => {
  page.draw(grants);
  drawControls(openTaskID() ? page.task : leadingTask());
});

onEvent((numbered) => {
  const { type, task_id, status } = numbered.event;
  if (type === "mcp_changed") return void reloadStatus();
  if (type === "log_failed" || task_id !== openTaskID()) return;
  if (type === "task_deleted") return void (location.hash = "");
  if (type !== "task_changed") page.timeline?.receive(numbered);
  else if (status === "stopped") setTimeout(page.reload, stopPictureLag);
  // After a run's end, a notice tells of changes that were kept, discarded or undone.
  if (type === "task_changed" || type === "run_queued" || type === "run_finished" || (type === "notice" && !isLive(page.timeline?.status))) void page.reload();
});

onConnection((connection) => {
  page.timeline?.interrupt();
  if (connection === "connected") void page.reload();
});
