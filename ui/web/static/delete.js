// The dialog that asks before a task is deleted. It is not modal, which would put Stop out of reach.

import { request } from "./api.js";
import { onPress, Question } from "./buttons.js";
import { button, part, setText } from "./dom.js";
import { oneLine } from "./visible.js";

const dialog = part("confirm-delete", HTMLDialogElement);

/** @type {Task | undefined} */
let offered;

onPress(button("delete"), () => {
  setText(part("confirm-title", HTMLElement), `Delete “${oneLine(offered?.title ?? "")}”?`);
  dialog.show();
});
button("keep").onclick = () => dialog.close();
dialog.addEventListener("keydown", (event) => {
  if (event.key === "Escape") dialog.close();
});
new Question(dialog).onAnswer(button("really-delete"), () => {
  dialog.close();
  return request("DELETE", `tasks/${offered?.id}`);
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
