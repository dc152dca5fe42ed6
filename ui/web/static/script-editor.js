// Importing and editing a script. The daemon checks the text at each pause in typing.

import { call, request } from "./api.js";
import { onPress, onSubmit } from "./buttons.js";
import { box, button, part, setText, showText } from "./dom.js";
import { countText, sentence } from "./format.js";
import { attempt } from "./problem.js";
import { drawOutline } from "./script-outline.js";
import { addressOf, afterPause, bytesOf, scriptPath, showView } from "./script-views.js";
import { oneLine } from "./visible.js";

const name = part("editor-name", HTMLInputElement);
const text = part("editor-text", HTMLTextAreaElement);

/** @type {{name: string, version: string} | undefined} What the text began as; nothing for a new script. */
let base;
let faultyLine = 0;
/** Text that the goal box has handed over. */
let pasted = "";

/** Text that may spell out a password is kept in no draft. It is judged by its looks, as half-written YAML cannot be read. */
const mayHoldPassword = /secret["']?\s*:\s*true|role["']?\s*:\s*["']?password|(pass(word|wort|phrase|code)|passwd|token|api.?key|\bpin)\w*["']?\s*:[ \t]*["']?[^\s"'{},]/i;

const draftKey = () => `draft.script.${base?.name ?? ""}`;

/** @param {boolean} [holdsPassword] as the daemon found */
function keepDraft(holdsPassword) {
  sessionStorage.removeItem(draftKey());
  if (holdsPassword || mayHoldPassword.test(text.value)) return;
  try {
    // With the version that it began as, so that a reload does not hide a change made elsewhere.
    sessionStorage.setItem(draftKey(), JSON.stringify({ name: name.value, text: text.value, base }));
  } catch {
    // It is too large to keep.
  }
}

/** @param {wire.SavedScript} [saved] */
async function begin(saved) {
  base = saved && { name: saved.name, version: saved.version };
  const fresh = { name: saved?.name ?? "", text: saved?.text ?? pasted, base };
  const draft = pasted ? null : sessionStorage.getItem(draftKey());
  ({ name: name.value, text: text.value, base } = draft ? JSON.parse(draft) : fresh);
  if (pasted) keepDraft();
  pasted = "";
  setText(box("editor-title"), saved ? `Edit “${oneLine(saved.name)}”` : "Import or write a script");
  box("editor-new").hidden = box("editor-import-hint").hidden = Boolean(saved);
  box("editor-conflict").hidden = true;
  drawCheck({});
  showView(box("script-editor"));
  await check();
}

export const openImport = () => begin();

/**
 * @param {string} scriptName
 * @param {AbortSignal} visit
 */
export async function openEditor(scriptName, visit) {
  /** @type {wire.SavedScript} */
  const saved = await request("GET", scriptPath(scriptName));
  visit.throwIfAborted();
  await begin(saved);
}

/** @param {string} script */
export function importText(script) {
  pasted = script;
  location.hash = "/scripts/import";
}

/** @param {wire.ScriptCheck} result */
function drawCheck({ problem, line = 0, missing_images, outline, title }) {
  faultyLine = line;
  box("editor-problem").hidden = !problem;
  setText(box("editor-problem-text"), sentence(problem ?? ""));
  showText(button("editor-line"), line ? `Go to line ${line}` : "");
  text.ariaInvalid = String(Boolean(problem));
  box("editor-pictures").hidden = !missing_images?.length;
  showText(box("editor-sound"), outline && `No fault found in ${countText(outline.steps.filter((step) => step.position).length, "step")}.`);
  drawOutline(box("editor-steps"), outline);
  if (!name.value && title) name.value = title;
}

/** Resolves to whether the text is a sound script. */
async function check() {
  const sent = text.value;
  /** @type {wire.CheckedScript} */
  const checked = sent.trim() ? await request("POST", "scripts/check", { text: sent }) : { text: sent, check: {} };
  if (text.value === sent) drawCheck(checked.check);
  if (checked.check.holds_password) keepDraft(true);
  return !checked.check.problem;
}

/** @param {File[]} files a script, pictures for it, or both */
async function takeFiles(files) {
  const pictures = files.filter((file) => /\.png$/i.test(file.name));
  const [file, another] = files.filter((file) => !pictures.includes(file));
  if (another) throw new Error("Choose one script at a time, with its pictures.");
  const images = Object.fromEntries(await Promise.all(pictures.map(async (picture) => [picture.name, await bytesOf(picture)])));
  /** @type {wire.CheckedScript} */
  const checked = await request("POST", "scripts/check", file ? { file: await bytesOf(file), images } : { text: text.value, images });
  text.value = checked.text;
  if (file && !base) name.value = checked.check.title || file.name.replace(/\.\w+$/, "");
  drawCheck(checked.check);
  keepDraft(checked.check.holds_password);
}

function goToFault() {
  const lines = text.value.split("\n");
  const start = lines.slice(0, faultyLine - 1).reduce((length, line) => length + line.length + 1, 0);
  text.focus();
  if (!faultyLine) return;
  text.setSelectionRange(start, start + (lines[faultyLine - 1]?.length ?? 0));
  text.scrollTo(0, (text.scrollHeight * faultyLine) / lines.length - text.clientHeight / 2);
}

/** @param {string} address */
function leave(address) {
  sessionStorage.removeItem(draftKey());
  text.value = "";
  location.replace(address);
}

/** @param {boolean} numbered takes the next free name, if the one asked for is taken */
async function saveAsNew(numbered) {
  /** @type {wire.SavedScript} */
  const saved = await request("POST", "scripts", { name: name.value, text: text.value, numbered });
  leave(addressOf("read", saved.name));
}

async function save() {
  if (!(await check())) return goToFault();
  if (!base) return saveAsNew(false);
  const response = await call(scriptPath(base.name), { method: "PUT", body: JSON.stringify({ version: base.version, text: text.value }) });
  if (response.ok) return leave(addressOf("read", base.name));
  if (response.status !== 409 && response.status !== 404) throw new Error((await response.json()).error);
  box("editor-conflict").hidden = false;
}

const checkSoon = afterPause(() => attempt(check));
name.oninput = () => keepDraft();
text.oninput = () => {
  keepDraft();
  checkSoon();
};
for (const chooser of [part("editor-file", HTMLInputElement), part("editor-images", HTMLInputElement)]) {
  chooser.onchange = async () => {
    await attempt(() => takeFiles([...(chooser.files ?? [])]));
    chooser.value = ""; // or choosing the same file again, once mended, would be no change
  };
}
button("editor-line").onclick = goToFault;
onSubmit(button("editor-save"), save);
onPress(button("editor-copy"), () => saveAsNew(true));
onPress(button("editor-cancel"), () => leave(base ? addressOf("read", base.name) : "#/scripts"));
