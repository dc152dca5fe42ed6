// The parts of a task's page that are about scripts: running it again, saving it, its rows and output, the secrets for a retry, and a repair.

import { download, request } from "./api.js";
import { onPress } from "./buttons.js";
import { box, make } from "./dom.js";
import { isLive } from "./format.js";
import { redraw } from "./pages.js";
import { report } from "./problem.js";
import { startRun, ValueFields, withScript } from "./script-values.js";
import { addressOf, messageOf } from "./script-views.js";
import { RepairPanel } from "./task-repair.js";
import { RowsPanel } from "./task-rows.js";

/** @import { TimelineModel } from "./timeline-model.js" */

const again = Object.assign(make("a", "button", "Run again"), { id: "run-again" });
const save = Object.assign(make("a", "button", "Save as script"), { id: "save-as-script" });
const record = Object.assign(make("a", "button", "Record or finish a script"), { id: "record-here" });
const rows = new RowsPanel(redraw);
const repair = new RepairPanel(redraw);
const output = Object.assign(make("div", "buttons", "The output:", outputButton("xlsx", "Download for Excel"), outputButton("csv", "Download as CSV")), { id: "script-output" });

const actions = make("span", "script-actions", again, save, record);
const secrets = Object.assign(make("div", "script-values"), { id: "retry-values", hidden: true });
const panel = Object.assign(make("div", "script-panel", rows.element, output, repair.element), { id: "script-panel", hidden: true });

/**
 * What is known of the open task's script, as of one state of the task.
 * @typedef {{taskID: string, state: string, runnable?: wire.Runnable, fields?: ValueFields, loading?: Promise<void>}} Known
 * @type {Known}
 */
let known = { taskID: "", state: "" };

/**
 * @param {string} format
 * @param {string} words
 */
function outputButton(format, words) {
  const button = Object.assign(make("button", "", words), { id: `output-${format}` });
  onPress(button, () => download(`tasks/${known.taskID}/output?format=${format}`));
  return button;
}

/** @param {wire.Runnable} runnable */
function tableLabelOf({ needs_table, table }) {
  if (needs_table) return "The table held secrets, which are not kept. To go on, choose it again";
  return table && "If you have mended the table, choose it again before you go on. The rows that are done must stay in it, and are not repeated";
}

/**
 * @param {Task} task
 * @param {Known} into
 */
async function load(task, into) {
  const mayGoOn = !isLive(task.status) && task.status !== "completed";
  /** @type {wire.Runnable} */
  const runnable = await request("GET", `tasks/${task.id}/again${mayGoOn ? "" : "?brief"}`);
  if (into !== known) return;
  into.runnable = runnable;
  const parameters = (runnable.parameters ?? []).filter(({ name }) => runnable.not_kept?.includes(name));
  const tableLabel = tableLabelOf(runnable);
  if (mayGoOn && (parameters.length || tableLabel)) {
    into.fields = new ValueFields(runnable, { subject: `retry.${task.id}`, parameters, tableLabel, optional: true });
    secrets.replaceChildren(into.fields.element);
    // What is needed comes before the buttons. What is only offered comes after, so that it does not move them.
    if (parameters.length || runnable.needs_table) box("unsent").after(secrets);
    else box("outcome").append(secrets);
  }
  redraw();
}

/**
 * @param {Task | undefined} task
 * @param {TimelineModel | undefined} timeline
 */
function draw(task, timeline) {
  const ended = task !== undefined && !isLive(task.status);
  const script = task && !task.model ? task : undefined;
  const state = script ? `${script.id} ${ended && script.run} ${ended && script.status}` : "";
  if (state !== known.state) {
    const next = { taskID: script?.id ?? "", state, runnable: script?.id === known.taskID ? known.runnable : undefined };
    known = next;
    secrets.replaceChildren();
    // The page itself says when a task's worker cannot be reached.
    if (script) known.loading = load(script, next).catch((error) => void (next === known && !script.on && report(error)));
  }
  again.hidden = save.hidden = !ended;
  record.hidden = task?.status !== "paused" || task.desktop !== "private" || Boolean(task.on);
  record.setAttribute("href", addressOf("recording", task?.id ?? ""));
  again.setAttribute("href", addressOf("again", task?.id ?? ""));
  save.setAttribute("href", addressOf("save", task?.id ?? ""));
  secrets.hidden = !known.fields;
  output.hidden = !known.runnable?.outline?.output?.length;
  rows.draw(script, timeline?.rowsDone ?? 0);
  repair.draw(ended && known.runnable?.request.model ? script : undefined);
  panel.hidden = rows.element.hidden && output.hidden && repair.element.hidden;
}

/**
 * Carries the open script on, with what the log did not keep.
 * @param {string} taskID
 * @param {agent.FollowUp} followUp
 */
async function carryOn(taskID, followUp) {
  const asked = known.taskID === taskID ? known : undefined;
  await asked?.loading;
  const { runnable, fields } = asked ?? {};
  const values = await fields?.values();
  if (runnable?.needs_table && !values?.rows) throw new Error("Choose the table again first: its secrets are not kept.");
  let body = JSON.stringify({ ...followUp, secrets: values?.set });
  // A script over rows can be given again whole, which also mends what the log has masked in its steps and rows.
  if (runnable?.script && values && (fields?.hasFile || (runnable.table && runnable.not_kept?.length))) {
    const replacement = withScript(runnable.script, { ...runnable.table?.values, ...values });
    body = withScript(`{"again":${replacement}}`, { row: followUp.row ?? "" });
  }
  try {
    await startRun(`tasks/${taskID}/messages`, body);
  } catch (error) {
    // Only the daemon knows which secrets the steps that are left will need.
    const missing = fields?.empty.find(({ name }) => messageOf(error).includes(`{{${name}}} has no value`));
    missing?.input.focus();
    throw missing ? new Error(`Type ${missing.name} again first: secrets are not kept.`) : error;
  }
  fields?.forget();
}

export const scriptParts = { actions, panel, draw, carryOn };
