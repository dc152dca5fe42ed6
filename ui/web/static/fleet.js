// The fleet's workers and tasks.

import { refresher, request } from "./api.js";
import { Question } from "./buttons.js";
import { offerWorkers } from "./choices.js";
import { controlsTask, reportUnconfirmed, stopsAll } from "./controls.js";
import { box, button, make, setText, showText, syncList } from "./dom.js";
import { oneLine } from "./visible.js";
import { isLive, sentence, showStatus } from "./format.js";

/** Who had yet to confirm the last stop of everything, at the last look. That stop may have been the chord's, which has no answer. */
let unconfirmedBefore = "";

stopsAll(button("stop-fleet"), "fleet");
new Question(box("fleet-suspended")).onAnswer(button("resume-fleet"), () => request("POST", "fleet/resume").then(reloadFleet));

/** @param {FleetTask} task */
function createRow({ id, owner }) {
  /** @param {string} action */
  const control = (action) => {
    const element = make("button", action === "stop" ? "stop" : "", sentence(action));
    element.dataset.action = action;
    return element;
  };
  const [pause, resume, stop] = [control("pause"), control("resume"), control("stop")];
  controlsTask(pause, "pause", () => id);
  controlsTask(stop, "stop", () => id);
  // It takes the place of Pause, and a new task moves it.
  new Question(resume).onAnswer(resume, () => request("POST", `tasks/${id}/control`, { action: "resume" }).then(reloadFleet));
  const row = make("li", "", make("span", "pill"), make("div", "", make("p", "title", make("a", "")), make("p", "hint")), make("div", "buttons", pause, resume, stop));
  Object.assign(row.dataset, { id, owner });
  return row;
}

/**
 * @param {Element} row
 * @param {FleetTask} task
 */
function updateRow(row, task) {
  const [pill, title, hint] = [".pill", ".title a", ".hint"].map((selector) => /** @type {HTMLElement} */ (row.querySelector(selector)));
  if (pill) showStatus(pill, task.status);
  // A title changes once its worker has found a password in it.
  if (title) setText(title, oneLine(task.title));
  // Only those who may control a task can read it.
  if (task.yours) title?.setAttribute("href", `#${task.id}`);
  if (hint) setText(hint, [`From ${task.owner}`, task.worker ? `on ${task.worker}` : `for ${task.on}`, task.step ?? task.detail].filter(Boolean).join(" · "));
  for (const control of row.querySelectorAll("button")) {
    const fits = { pause: task.worker && task.status !== "paused", resume: task.status === "paused", stop: true }[control.dataset.action ?? ""];
    control.ariaLabel = `${control.textContent} ${task.title}`;
    control.hidden = !task.yours || !isLive(task.status) || !fits;
  }
}

export const reloadFleet = refresher(async () => {
  /** @type {Fleet} */
  const fleet = await request("GET", "fleet");
  const { name, problem = "", suspended, unconfirmed = [], workers, tasks } = fleet;
  if (unconfirmed.join() !== unconfirmedBefore) reportUnconfirmed(unconfirmed);
  unconfirmedBefore = unconfirmed.join();
  offerWorkers(fleet);
  box("fleet").hidden = false;
  box("fleet-suspended").hidden = !suspended;
  setText(box("fleet-title"), `The fleet, in which you are ${name}`);
  showText(box("fleet-problem"), sentence(problem));
  /** @param {FleetWorker} worker */
  const words = (worker) => [worker.state, ...(worker.labels ?? []), worker.needs_sandbox && "only in a sandbox", worker.problem].filter(Boolean).join(" · ");
  syncList(box("workers"), workers, (worker) => worker.name + words(worker), (worker) => make("li", worker.state, make("b", "", worker.name), ` ${words(worker)}`));
  syncList(box("fleet-tasks"), tasks, (task) => task.id, createRow);
  tasks.forEach((task, index) => updateRow(/** @type {Element} */ (box("fleet-tasks").children[index]), task));
});
