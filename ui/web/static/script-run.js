// The form that runs a script of the library, or any task again. It never begins with a secret,
// nor with a permission other than the folders that a script's sandbox had last time.

import { forPage } from "./advice.js";
import { request } from "./api.js";
import { onSubmit } from "./buttons.js";
import { daemon, onStatus, reloadStatus } from "./daemon.js";
import { box, button, part, setText, showText } from "./dom.js";
import { FolderList, requireFolder, suggestFolders } from "./folders.js";
import { sentence } from "./format.js";
import { drawOutline } from "./script-outline.js";
import { startRun, ValueFields, withScript } from "./script-values.js";
import { addressOf, scriptPath, showView } from "./script-views.js";
import { oneLine } from "./visible.js";

const form = part("script-run", HTMLFormElement);
const goal = part("run-goal", HTMLTextAreaElement);
const where = part("run-where", HTMLSelectElement);
const dir = part("run-dir", HTMLInputElement);
const model = part("run-model", HTMLInputElement);
const profile = part("run-profile", HTMLInputElement);
const folderList = new FolderList(box("run-folders"), button("run-add-folder"), box("run-no-folder"));

/** @type {{runnable: wire.Runnable, values: ValueFields, subject: string} | undefined} */
let opened;

/** @param {agent.Request} request */
function placeOf({ sandbox, desktop }) {
  if (sandbox) return "sandbox";
  return desktop || (daemon.status?.desktop_problem ? "private" : "main");
}

/**
 * @param {wire.Runnable} runnable
 * @param {{heading: string, subject: string, back: string}} words subject names what is kept of the form
 * @param {AbortSignal} visit
 */
async function show(runnable, { heading, subject, back }, visit) {
  if (!daemon.status) await reloadStatus();
  visit.throwIfAborted();
  const { request: last, script, outline, notes = [] } = runnable;
  const tableLabel = runnable.takes_rows ? "Run it once for each row of a table (CSV, Excel or JSON)" : undefined;
  const values = new ValueFields(runnable, { subject, parameters: runnable.parameters ?? [], tableLabel });
  opened = { runnable, values, subject };
  visit.onabort = close;
  form.reset();
  setText(box("run-title"), heading);
  showText(box("run-note"), oneLine([...notes, last.on ? `It runs on ${last.on}.` : ""].join(" ").trim()));
  Object.assign(box("run-back"), { href: back });
  box("run-values").replaceChildren(values.element);
  box("run-values").hidden = !script || (!runnable.parameters?.length && !tableLabel);
  box("run-goal-field").hidden = Boolean(script);
  Object.assign(goal, { value: last.goal ?? "", required: !script });
  const kept = JSON.parse(localStorage.getItem(`run.${subject}`) ?? "{}");
  where.value = kept.where ?? placeOf(last);
  dir.value = kept.dir ?? last.dir ?? "";
  folderList.folders = kept.folders ?? [];
  model.value = last.model ?? "";
  setText(box("run-model-label"), script ? "A model that takes over if a step cannot find its place" : "Model");
  model.placeholder = script ? "None" : "PROVIDER/NAME";
  part("run-more", HTMLDetailsElement).open = Boolean(last.model);
  box("run-outline").hidden = !outline;
  drawOutline(box("run-steps"), outline);
  drawPlace();
  showView(form);
}

/** Nothing that was typed or chosen stays in the page. */
function close() {
  opened = undefined;
  box("run-values").replaceChildren();
  folderList.folders = [];
  form.reset();
}

/**
 * @param {string} name
 * @param {AbortSignal} visit
 */
export async function openRun(name, visit) {
  const words = { heading: `Run “${oneLine(name)}”`, subject: `script.${name}`, back: addressOf("read", name) };
  await show(await request("GET", scriptPath(name).replace("?", "/run?")), words, visit);
}

/**
 * @param {string} taskID
 * @param {AbortSignal} visit
 */
export async function openRunAgain(taskID, visit) {
  const path = `tasks/${encodeURIComponent(taskID)}`;
  /** @type {[Task, wire.Runnable]} */
  const [task, runnable] = await Promise.all([request("GET", `${path}?brief`), request("GET", `${path}/again`)]);
  runnable.request.on = task.on;
  await show(runnable, { heading: `Run “${oneLine(task.title)}” again`, subject: `task.${taskID}`, back: `#${taskID}` }, visit);
}

function drawPlace() {
  const sandboxed = where.value === "sandbox";
  box("run-sandbox").hidden = !sandboxed;
  box("run-profile-field").hidden = where.value === "main";
  // A sandbox holds these from the start, as none reaches outside it.
  for (const label of /** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll(".unconfined"))) label.hidden = sandboxed;
  // This only warns: the daemon knows whether the task needs a desktop at all.
  const problem = where.value === "main" ? daemon.status?.desktop_problem : daemon.status?.private_problem;
  showText(box("run-where-problem"), opened?.runnable.request.on ? "" : sentence(forPage(problem ?? "")));
}

/**
 * @param {agent.Request} last
 * @returns {Promise<agent.Request>}
 */
async function choices(last) {
  const [here, sandbox] = [!last.on, where.value === "sandbox"];
  if (here && dir.value.trim()) await requireFolder(dir);
  const allowed = [...box("run-allow").querySelectorAll("input")].filter((choice) => choice.checked && choice.checkVisibility());
  return {
    tools: last.tools,
    knowledge: last.knowledge,
    on: last.on,
    sandbox: sandbox || undefined,
    desktop: sandbox ? undefined : where.value,
    dir: dir.value.trim(),
    allow: [...allowed.map((choice) => choice.value), ...(sandbox ? await folderList.scopes(here) : [])],
    model: model.value.trim(),
    profile: where.value === "main" ? undefined : profile.value.trim(),
    rehearse: part("run-rehearse", HTMLInputElement).checked,
  };
}

onSubmit(button("run-start"), async () => {
  if (!opened) return;
  const { runnable, values, subject } = opened;
  const task = await choices(runnable.request);
  // A script's goal is only for a model that takes over.
  if (task.model || !runnable.script) task.goal = goal.value;
  const body = runnable.script ? withScript(runnable.script, { ...task, ...(await values.values()) }) : JSON.stringify(task);
  if (opened?.values !== values) return; // the person has left
  if (subject.startsWith("script.")) localStorage.setItem(`run.${subject}`, JSON.stringify({ where: where.value, dir: task.dir, folders: folderList.folders }));
  const started = await startRun("tasks", body);
  values.forget();
  opened = undefined;
  location.hash = started.id;
});

where.onchange = drawPlace;
onStatus(drawPlace);
suggestFolders(dir);
