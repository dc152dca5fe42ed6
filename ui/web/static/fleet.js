// The fleet's workers and tasks, on the first page.

import { attempt, refresher, report, request } from "./api.js";
import { box, button, make, part, setText, showText, syncList } from "./dom.js";
import { isLive, sentence, showStatus } from "./words.js";

const on = part("on", HTMLSelectElement);

/** @param {StopReport} outcome */
function tellUnconfirmed({ unconfirmed }) {
  if (unconfirmed) report(`The stop was not confirmed by ${unconfirmed.join(", ")}. A worker that has lost the server stops by itself within 5 s.`);
}

/**
 * @param {string} path
 * @param {object} [body]
 */
const send = (path, body) => attempt(async () => tellUnconfirmed(await request("POST", path, body))).then(reloadFleet);

button("stop-fleet").onclick = () => send("fleet/stop-all");
button("resume-fleet").onclick = () => send("fleet/resume");

/** @param {FleetTask} task */
function createRow({ id, title, owner }) {
  const controls = ["pause", "resume", "stop"].map((action) => {
    const control = make("button", action === "stop" ? "stop" : "", sentence(action));
    Object.assign(control, { ariaLabel: `${sentence(action)} ${title}`, onclick: () => send(`tasks/${id}/control`, { action }) }).dataset.action = action;
    return control;
  });
  const row = make("li", "", make("span", "pill"), make("div", "", make("p", "title", title), make("p", "hint")), make("div", "buttons", ...controls));
  Object.assign(row.dataset, { id, owner });
  return row;
}

/**
 * @param {Element} row
 * @param {FleetTask} task
 */
function updateRow(row, task) {
  const [pill, hint] = [".pill", ".hint"].map((selector) => /** @type {HTMLElement} */ (row.querySelector(selector)));
  if (pill) showStatus(pill, task.status);
  if (hint) setText(hint, [`From ${task.owner}`, task.worker ? `on ${task.worker}` : `for ${task.on}`, task.step ?? task.detail].filter(Boolean).join(" · "));
  for (const control of row.querySelectorAll("button")) {
    const fits = { pause: task.worker && task.status !== "paused", resume: task.status === "paused", stop: true }[control.dataset.action ?? ""];
    control.hidden = !task.yours || !isLive(task.status) || !fits;
  }
}

export const reloadFleet = refresher(async () => {
  /** @type {Fleet} */
  const { name, problem = "", suspended, workers, tasks } = await request("GET", "fleet");
  box("fleet").hidden = box("on-field").hidden = false;
  box("fleet-suspended").hidden = !suspended;
  setText(box("fleet-title"), `The fleet, in which you are ${name}`);
  showText(box("fleet-problem"), sentence(problem));
  const targets = ["", "any", ...new Set(workers.flatMap((worker) => [worker.name, ...(worker.labels ?? [])]))];
  syncList(on, targets, String, (target) => new Option({ "": "This computer", any: "Any worker" }[target] ?? target, target));
  /** @param {FleetWorker} worker */
  const words = (worker) => [worker.state, ...(worker.labels ?? [])].join(" · ");
  syncList(box("workers"), workers, (worker) => worker.name + words(worker), (worker) => make("li", worker.state, make("b", "", worker.name), ` ${words(worker)}`));
  syncList(box("fleet-tasks"), tasks, (task) => task.id, createRow);
  tasks.forEach((task, index) => updateRow(/** @type {Element} */ (box("fleet-tasks").children[index]), task));
});
