// The task box's model, desktop and worker. Only the person changes one: a choice that
// cannot be had stays, says why, and blocks the start.

import { forPage } from "./advice.js";
import { box, button, part, showText, syncList } from "./dom.js";
import { sentence } from "./format.js";

/** A field whose value outlasts a reload, and is what a new tab begins with. */
class Choice {
  #field;
  #storageKey;
  #problem;
  /** @type {string | null} Null until something is chosen or suggested. */
  #value;

  /** @param {HTMLInputElement | HTMLSelectElement} field */
  constructor(field) {
    this.#field = field;
    this.#storageKey = `choice.${field.id}`;
    this.#problem = box(`${field.id}-problem`);
    this.#value = sessionStorage.getItem(this.#storageKey) ?? localStorage.getItem(this.#storageKey);
    if (this.#value !== null) this.#keepInTab(this.#value);
    for (const type of ["input", "change"]) field.addEventListener(type, () => this.choose(field.value));
  }

  get value() {
    return (this.#value ?? this.#field.value).trim();
  }

  get isSet() {
    return this.#value !== null;
  }

  /**
   * Takes the person's choice.
   * @param {string} value
   */
  choose(value) {
    localStorage.setItem(this.#storageKey, value);
    this.#keepInTab(value);
    draw();
  }

  /**
   * Fills the field if nothing is chosen. The person may rely on what they see, so it then stays too.
   * @param {string} value
   */
  suggest(value) {
    if (!this.isSet) this.#keepInTab(value);
  }

  /** @param {string} value */
  #keepInTab(value) {
    this.#value = value;
    sessionStorage.setItem(this.#storageKey, value);
    if (this.#field.value !== value) this.#field.value = value;
  }

  /** @param {string} problem */
  showProblem(problem) {
    showText(this.#problem, sentence(forPage(problem)));
    this.#field.ariaInvalid = String(problem !== "");
  }
}

const modelField = part("model", HTMLInputElement);
const folderField = part("sandbox-folder", HTMLTextAreaElement);
const workerField = part("on", HTMLSelectElement);

export const model = new Choice(modelField);
export const desktop = new Choice(part("desktop", HTMLSelectElement));
export const worker = new Choice(workerField);

/** @type {{status?: DaemonStatus, providers?: wire.Provider[], fleet?: Fleet}} Each is absent until it has loaded. */
const known = {};

/** @param {DaemonStatus} status */
export function offerDesktops(status) {
  known.status = status;
  desktop.suggest(status.desktop_problem ? "private" : "main");
  draw();
}

/**
 * @param {wire.Providers} offer
 * @param {string[]} usable the models that would work now
 */
export function offerModels(offer, usable) {
  known.providers = offer.providers;
  const suggested = offer.configured || !modelProblem(offer.default) ? offer.default : usable[0];
  // On a first run no model works yet, and the field only shows an example until one does.
  if (suggested) model.suggest(suggested);
  else if (!model.isSet) modelField.value = offer.default;
  draw();
}

/** @param {Fleet} fleet */
export function offerWorkers(fleet) {
  known.fleet = fleet;
  draw();
}

/** @param {string} name */
function modelProblem(name) {
  const provider = known.providers?.find(({ id }) => name.toLowerCase().startsWith(`${id}/`));
  if (!provider) return ""; // the daemon says what is wrong with the name
  if (provider.needs_key) return provider.key ? "" : `There is no API key for ${provider.name} yet: save one in Settings.`;
  if (provider.problem || provider.id !== "ollama") return provider.problem ?? "";
  const wanted = name.slice(name.indexOf("/") + 1).toLowerCase();
  const installed = provider.models.some((tag) => [wanted, `${wanted}:latest`].includes(tag.toLowerCase()));
  return installed ? "" : "Ollama does not have this model.";
}

function desktopProblem() {
  return (desktop.value === "main" ? known.status?.desktop_problem : known.status?.private_problem) ?? "";
}

/** @param {FleetWorker} worker */
const namesOf = (worker) => [worker.name, ...(worker.labels ?? [])];

function workerProblem() {
  const { status, fleet } = known;
  const cannot = `A task cannot be sent to ${worker.value === "any" ? "a worker" : worker.value} just now`;
  if (status && !status.fleet) return `${cannot}: this computer is in no fleet.`;
  if (!fleet) return "";
  if (fleet.problem) return `${cannot}: the fleet's server cannot be reached.`;
  const online = fleet.workers.filter(({ state }) => state !== "offline");
  return online.some((candidate) => ["any", ...namesOf(candidate)].includes(worker.value)) ? "" : `${cannot}: no such worker is online.`;
}

function drawWorkers() {
  const chosen = worker.value;
  const targets = new Set(["", "any", ...(known.fleet?.workers.flatMap(namesOf) ?? []), chosen]);
  syncList(workerField, [...targets], String, (target) => new Option({ "": "This computer", any: "Any worker" }[target] ?? target, target));
  if (workerField.value !== chosen) workerField.value = chosen;
  box("on-field").hidden = !known.status?.fleet && !chosen;
}

export function draw() {
  drawWorkers();
  // A worker has models and desktops of its own.
  const here = worker.value === "";
  box("folder-field").hidden = desktop.value !== "sandbox";
  box("no-folder").hidden = desktop.value !== "sandbox" || folderField.value.trim() !== "";
  box("profile-field").hidden = desktop.value === "main";
  const problems = new Map([
    [model, here ? modelProblem(model.value) : ""],
    [desktop, here ? desktopProblem() : ""],
    [worker, here ? "" : workerProblem()],
  ]);
  problems.forEach((problem, choice) => choice.showProblem(problem));
  button("start").disabled = [...problems.values()].some(Boolean);
}

folderField.addEventListener("input", draw);
draw();
