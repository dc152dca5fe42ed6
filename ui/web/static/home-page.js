// The first page: the task box, and setting up a model.

import { forPage } from "./advice.js";
import { refresher, request } from "./api.js";
import { onPress, onSubmit } from "./buttons.js";
import { desktop, draw as drawChoices, model, offerDesktops, offerModels, worker } from "./choices.js";
import { onConnected, onStatus, poll } from "./daemon.js";
import { box, button, make, part, setText, showText, syncList } from "./dom.js";
import { clearDraft } from "./drafts.js";
import { sentence } from "./format.js";
import { keyPlaces, saveKey } from "./keys.js";
import { addPage, current } from "./pages.js";
import { watchGoal } from "./pasted-script.js";
import { onProviders, reloadProviders } from "./providers.js";

const providersEvery = 5000;

const composer = part("composer", HTMLFormElement);
const goal = part("goal", HTMLTextAreaElement);
const folder = part("sandbox-folder", HTMLTextAreaElement);
const profile = part("profile", HTMLInputElement);
const provider = part("provider", HTMLSelectElement);
const key = part("key", HTMLInputElement);
const setup = part("setup", HTMLDetailsElement);

/** @type {wire.Provider[]} */
let providers = [];
/** @type {boolean | undefined} */
let firstRun;
/** What became of the key that was last saved here, until another provider is chosen. */
let saved = "";

/** @param {HTMLInputElement | HTMLTextAreaElement} field counts only while it shows */
const shownText = (field) => (field.checkVisibility() ? field.value.trim() : "");

const pasted = watchGoal(goal);

onSubmit(button("start"), async () => {
  if (pasted.takeScript()) return;
  const allow = [...box("allow").querySelectorAll("input")].filter((choice) => choice.checked);
  const scopes = allow.map((choice) => choice.value);
  const folders = shownText(folder).split("\n").map((line) => line.trim()).filter(Boolean);
  const place = desktop.value === "sandbox" ? { sandbox: true, dir: folders[0] } : { desktop: desktop.value };
  const task = { goal: goal.value, model: model.value, ...place, profile: shownText(profile), on: worker.value, allow: [...scopes, ...folders.map((path) => `files:${path}`)] };
  /** @type {Started} */
  const started = await request("POST", "tasks", task);
  location.hash = started.id;
  clearDraft(goal);
  // A permission is for one task.
  allow.forEach((choice) => (choice.checked = false));
  [folder, profile].forEach((field) => clearDraft(field));
  drawChoices();
});
goal.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) composer.requestSubmit();
});

profile.onfocus = refresher(async () => {
  /** @type {wire.Settings} */
  const { profiles } = await request("GET", "settings");
  syncList(box("profiles"), profiles, String, (name) => new Option(name));
});

onPress(button("demo"), async () => {
  /** @type {Started} */
  const started = await request("POST", "demo");
  location.hash = started.id;
});

onSubmit(button("save-key"), async () => {
  saved = await saveKey(provider.value, key);
  await reloadProviders();
  goal.focus();
});

/** @param {string} name */
function use(name) {
  model.choose(name);
  goal.focus();
}

function drawKeyState() {
  setText(box("key-state"), saved || keyPlaces[providers.find(({ id }) => id === provider.value)?.key ?? ""]);
}

function forgetSaved() {
  saved = "";
  drawKeyState();
}
provider.onchange = forgetSaved;

/** @param {wire.Provider} source */
const modelsOf = (source) => source.models.map((name) => `${source.id}/${name}`);

onProviders((answer) => {
  providers = answer.providers;
  const [keyed, local] = [providers.filter((p) => p.needs_key), providers.filter((p) => !p.needs_key)];
  const usable = [...keyed.filter((p) => p.key), ...local].flatMap(modelsOf);
  syncList(provider, keyed, (p) => p.id, (p) => new Option(p.name, p.id));
  syncList(box("models"), usable, String, (name) => new Option(name));
  syncList(box("local-models"), local.flatMap(modelsOf), String, (name) => Object.assign(make("button", "", name), { onclick: () => use(name) }));
  showText(box("local-state"), sentence(forPage(local.map((p) => p.problem ?? "").join(" ").trim())));
  drawKeyState();
  offerModels(answer, usable);

  // Decided once, so that the page does not jump when a key is saved.
  if (firstRun === undefined) {
    firstRun = usable.length === 0;
    setup.open = firstRun;
    setup.classList.toggle("first-run", firstRun);
    setText(box("setup-title"), firstRun ? "Welcome. Choose how to begin" : "Keys, local models, recording and the demo");
    if (firstRun) composer.before(setup);
  }
});

button("local-refresh").onclick = reloadProviders;

addPage("home", { close: forgetSaved });
onStatus(offerDesktops);
onConnected(reloadProviders);
poll(providersEvery, () => current.name === "home" && reloadProviders());
