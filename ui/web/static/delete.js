// The dialog that asks before a task is deleted. It is not modal, which would put Stop out of reach.

import { request } from "./api.js";
import { onPress, Question } from "./buttons.js";
import { box, button, part, setText } from "./dom.js";
import { countText } from "./format.js";
import { oneLine } from "./visible.js";

const dialog = part("confirm-delete", HTMLDialogElement);

/** @type {Task | undefined} */
let offered;

/** Whether the dialog has said that changes would be lost. */
let warned = false;

/** @param {Task} task */
function lossText({ waiting_changes = 0, undoable }) {
  const waiting = waiting_changes ? `It has ${countText(waiting_changes, "change")} that you have not kept, which will be lost. ` : "";
  return `${waiting}Its steps and screenshots go with it, for good.${undoable ? " What it did to your files can then no longer be undone." : ""}`;
}

onPress(button("delete"), () => {
  if (!offered) return;
  warned = Boolean(offered.waiting_changes);
  setText(box("confirm-loss"), lossText(offered));
  setText(part("confirm-title", HTMLElement), `Delete “${oneLine(offered.title)}”?`);
  dialog.show();
});
button("keep").onclick = () => dialog.close();
dialog.addEventListener("keydown", (event) => {
  if (event.key === "Escape") dialog.close();
});
new Question(dialog).onAnswer(button("really-delete"), () => {
  dialog.close();
  return request("DELETE", `tasks/${offered?.id}${warned ? "?discard=true" : ""}`);
});

/**
 * Names the task that Delete is for. The dialog closes when that changes.
 * @param {Task | undefined} task
 */
export function offerDeletion(task) {
  if (task?.id !== offered?.id) dialog.close();
  offered = task;
  button("delete").hidden = !task;
}
