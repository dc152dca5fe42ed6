// Wires a task's page and the control bar to the address and to the daemon.

import { drawControls, leadingTask } from "./bar.js";
import { grants } from "./consent.js";
import { onConnection, onEvent, reloadStatus } from "./daemon.js";
import { isLive } from "./format.js";
import { addPage, onDraw, openTaskID } from "./pages.js";
import { TaskPage } from "./task.js";

/** The picture of a stop is stored after the run's last event: usually at once, and seconds later on a busy machine. */
const stopScreenLags = [150, 600, 2000, 6000];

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
  const endedEarly = (type === "run_finished" || type === "task_changed") && (status === "stopped" || status === "failed");
  if (endedEarly) stopScreenLags.forEach((lag) => setTimeout(page.reload, lag));
  // After a run's end, a notice tells of changes that were kept, discarded or undone.
  if (type === "task_changed" || type === "run_queued" || type === "run_finished" || (type === "notice" && !isLive(page.timeline?.status))) void page.reload();
});

onConnection((connection) => {
  page.timeline?.interrupt();
  if (connection === "connected") void page.reload();
});
