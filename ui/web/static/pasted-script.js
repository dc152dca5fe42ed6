// A script in the goal box is opened as a script, and reaches a model only if the person says that it is a goal.

import { make } from "./dom.js";
import { clearDraft } from "./drafts.js";
import { importText } from "./script-editor.js";

const signsOfScript = [
  /^steps:.*\n(?:[ \t]*(?:#.*)?\n)*[ \t]*- *\w+:/m, // a list under steps:
  /["']?steps["']?\s*:\s*\[\s*\{/, // the same in brackets, or in JSON
  /^[ \t]*- *\{?\w+: *\{/m, // a bare list of steps, each on a line
  /^[ \t]*- *[a-z_]+: *\n +[a-z_]+:/m, // or with their arguments below them
  /^\s*\[\s*\{\s*"?\w+"?\s*:\s*\{/, // or in JSON
];

/** @param {HTMLTextAreaElement} goal */
export function watchGoal(goal) {
  const isGoal = Object.assign(make("input", ""), { type: "checkbox", id: "pasted-is-goal" });
  const open = Object.assign(make("button", "", "Open it as a script"), { type: "button", id: "pasted-open", onclick: takeScript });
  const notice = make("div", "alert calm buttons", make("span", "", "This looks like a script, which needs no model."), make("label", "", isGoal, " No, it is a goal"), open);
  Object.assign(notice, { id: "pasted-script", role: "status", hidden: true });
  goal.after(notice);

  function draw() {
    notice.hidden = !signsOfScript.some((sign) => sign.test(goal.value));
    if (notice.hidden) isGoal.checked = false;
    open.disabled = isGoal.checked;
  }

  /** Opens the goal box's text as a script, if it is one, and says whether it was. */
  function takeScript() {
    draw();
    if (notice.hidden || isGoal.checked) return false;
    importText(goal.value);
    clearDraft(goal);
    draw();
    return true;
  }

  goal.addEventListener("input", draw);
  goal.addEventListener("focus", draw);
  // A script may spell out a password, so it is kept in no draft. This comes after the listener that keeps one.
  addEventListener("input", ({ target }) => target === goal && !notice.hidden && !isGoal.checked && clearDraft(goal, goal.value));
  isGoal.onchange = draw;

  return { takeScript };
}
