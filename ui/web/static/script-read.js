// One script of the library: its steps, and downloading, renaming and deleting it.

import { request } from "./api.js";
import { onPress, onSubmit, Question } from "./buttons.js";
import { box, button, make, part, setText, showText } from "./dom.js";
import { sentence } from "./format.js";
import { drawOutline } from "./script-outline.js";
import { addressOf, scriptPath, showView } from "./script-views.js";
import { oneLine } from "./visible.js";

const confirmation = part("script-confirm", HTMLDialogElement);
const newName = part("new-name", HTMLInputElement);

/** @type {wire.SavedScript} */
let shown;

/**
 * @param {string} name
 * @param {AbortSignal} visit
 */
export async function openScript(name, visit) {
  /** @type {wire.SavedScript} */
  const saved = await request("GET", scriptPath(name));
  visit.throwIfAborted();
  shown = saved;
  setText(box("script-title"), oneLine(name));
  setText(box("script-confirm-title"), `Delete “${oneLine(name)}”?`);
  Object.assign(box("to-run"), { href: addressOf("run", name), hidden: Boolean(saved.check.problem) });
  Object.assign(box("to-edit"), { href: addressOf("edit", name) });
  showText(box("script-problem"), saved.check.problem && `It cannot run until you edit it. ${sentence(saved.check.problem)}`);
  drawOutline(box("script-steps"), saved.check.outline);
  box("rename-form").hidden = true;
  confirmation.close();
  showView(box("script-read"));
}

onPress(button("script-download"), () => {
  const href = URL.createObjectURL(new Blob([shown.text], { type: "application/yaml" }));
  Object.assign(make("a", ""), { href, download: `${shown.name}.yaml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});

button("script-rename").onclick = () => {
  box("rename-form").hidden = false;
  newName.value = shown.name;
  newName.select();
  newName.focus();
};
button("rename-cancel").onclick = () => {
  box("rename-form").hidden = true;
  button("script-rename").focus();
};
onSubmit(button("rename-save"), async () => {
  /** @type {wire.SavedScript} */
  const renamed = await request("PATCH", scriptPath(shown.name), { name: newName.value });
  box("rename-form").hidden = true;
  location.replace(addressOf("read", renamed.name));
});

onPress(button("script-delete"), () => confirmation.show());
button("script-keep").onclick = () => confirmation.close();
confirmation.addEventListener("keydown", (event) => event.key === "Escape" && confirmation.close());
new Question(confirmation, () => shown?.name).onAnswer(button("script-really-delete"), async () => {
  confirmation.close();
  await request("DELETE", `${scriptPath(shown.name)}&version=${shown.version}`);
  location.replace("#/scripts");
});
