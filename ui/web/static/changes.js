// What a task did to the person's files: changes that wait to be kept or discarded, and taking back those that were made.

import { refresher, request } from "./api.js";
import { onPress, Question } from "./buttons.js";
import { ChangeList, tallyText } from "./change-list.js";
import { box, button, make, part, setText, showText } from "./dom.js";
import { countText, isLive, sentence } from "./format.js";
import { redraw } from "./pages.js";
import { oneLine } from "./visible.js";

const pickAll = part("pick-all", HTMLInputElement);
const confirmation = part("confirm-discard", HTMLDialogElement);

/** The task that is drawn, and its state when its changes were last asked for. */
let drawn = { taskID: "", run: 0, state: "" };
/** @type {ChangeList | undefined} */
let list;
let undoable = false;
let problem = "";

const reload = refresher(async () => {
  const asked = drawn;
  if (!asked.state) return;
  try {
    /** @type {changes.Review} */
    const review = await request("GET", `tasks/${asked.taskID}/changes`);
    if (asked !== drawn) return;
    // An unchanged list keeps the diffs that the person has opened.
    if (JSON.stringify(review.changes) !== JSON.stringify(list?.all)) list = new ChangeList(asked.taskID, review.changes, list);
    setText(box("changes-tally"), `${tallyText(review.changes)}, in ${oneLine(list?.folder ?? "")}`);
    undoable = review.undoable;
    problem = "";
  } catch (error) {
    if (asked === drawn) problem = `The changes cannot be shown: ${error instanceof Error ? error.message : error}`;
  }
  redraw();
});

/**
 * @param {"keep" | "discard" | "undo"} action
 * @param {string} verb
 * @param {{paths?: string[]}} body
 */
async function carryOut(action, verb, body = {}) {
  const { taskID } = drawn;
  confirmation.close();
  /** @type {changes.Report} */
  const report = await request("POST", `tasks/${taskID}/${action}`, body);
  if (taskID !== drawn.taskID) return;
  showReport(verb, action === "undo" ? "path" : "change", report);
  await reload();
  box("changes-result").focus(); // the button that had the focus may be gone
}

/**
 * @param {string} verb
 * @param {string} noun what the report counts
 * @param {changes.Report} report
 */
function showReport(verb, noun, { done, conflicts, irreversible = [] }) {
  box("changes-report").hidden = false;
  setText(box("changes-result"), `${verb} ${countText(done, noun)}.`);
  showLines("left-alone", (conflicts ?? []).map(({ path, reason, copy }) => `${path}: ${reason}${copy ? `. The other version is in ${copy}` : ""}`));
  showLines("irreversible", irreversible.map(({ step, summary, reason }) => `Step ${step}, ${summary}: ${reason}`));
}

/**
 * @param {string} id of a heading and its list
 * @param {string[]} lines
 */
function showLines(id, lines) {
  box(id).hidden = lines.length === 0;
  box(id).lastElementChild?.replaceChildren(...lines.map((line) => make("li", "", oneLine(line))));
}

const question = new Question(box("changes"), () => `${drawn.state} ${list?.all.length}`);
question.onAnswer(button("keep-changes"), () => carryOut("keep", "Kept", list?.pickedCount === list?.all.length ? {} : { paths: list?.picked.map(({ path }) => path) }));
question.onAnswer(button("undo"), () => carryOut("undo", "Restored"));
new Question(confirmation).onAnswer(button("really-discard"), () => carryOut("discard", "Discarded"));
onPress(button("discard"), () => {
  setText(box("discard-title"), `Discard ${countText(list?.all.length ?? 0, "change")}?`);
  confirmation.show();
});
button("do-not-discard").onclick = () => confirmation.close();
confirmation.addEventListener("keydown", (event) => event.key === "Escape" && confirmation.close());
pickAll.onchange = () => list?.pick(list.all, pickAll.checked);

/** @param {Task | undefined} task */
function follow(task) {
  const ended = task && !isLive(task.status);
  const state = ended && (task.waiting_changes || task.undoable) ? [task.id, task.run, task.waiting_changes, task.undoable].join() : "";
  const next = { taskID: task?.id ?? "", run: ended ? task.run : 0, state };
  const sameRun = next.taskID === drawn.taskID && next.run === drawn.run;
  if (sameRun && state === drawn.state) return;
  drawn = next;
  confirmation.close();
  if (!sameRun) box("changes-report").hidden = true;
  if (!sameRun || !state) [list, undoable, problem] = [undefined, false, ""];
  void reload();
}

/** @param {Task | undefined} task */
export function drawChanges(task) {
  follow(task);
  const [count, picked] = [list?.all.length ?? 0, list?.pickedCount ?? 0];
  box("changes").hidden = !count && !undoable && !problem && box("changes-report").hidden;
  box("changes").classList.toggle("waiting", count > 0);
  setText(box("changes-title"), count ? `${countText(count, "change")} to review` : "Your files");
  showText(box("changes-problem"), sentence(problem));
  box("waiting-changes").hidden = !count;
  Object.assign(pickAll, { checked: picked === count, indeterminate: picked > 0 && picked < count });
  button("keep-changes").hidden = !picked;
  setText(button("keep-changes"), picked === count ? "Keep all" : `Keep ${picked.toLocaleString()} of ${count.toLocaleString()}`);
  button("discard").hidden = !count;
  button("undo").hidden = box("undo-hint").hidden = !undoable;
}
