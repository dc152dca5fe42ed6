// The first page: the task box, and setting up a model.

import { refresher, request } from "./api.js";
import { onPress, onSubmit } from "./buttons.js";
import { desktop, model, offerDesktops, offerModels, worker } from "./choices.js";
import { onConnected, onStatus, poll } from "./daemon.js";
import { box, button, make, part, setText, showText, syncList } from "./dom.js";
import { clearDraft } from "./drafts.js";
import { sentence } from "./format.js";
import { addPage, current } from "./pages.js";

const providersEvery = 5000;

const composer = part("composer", HTMLFormElement);
const goal = part("goal", HTMLTextAreaElement);
const provider = part("provider", HTMLSelectElement);
const key = part("key", HTMLInputElement);
const setup = part("setup", HTMLDetailsElement);

/** @type {Record<string, string>} */
const keyPlaces = {
  keyring: "The key is in your keyring.",
  file: "There is no keyring here, so the key is in a file that only you can read.",
  environment: "reins was started with a key in its environment, and uses that one.",
};

/** @type {wire.Provider[]} */
let providers = [];
/** @type {boolean | undefined} */
let firstRun;

onSubmit(button("start"), async () => {
  const allow = [...box("allow").querySelectorAll("input")].filter((choice) => choice.checked);
  const task = { goal: goal.value, model: model.value, desktop: desktop.value, on: worker.value, allow: allow.map((choice) => choice.value) };
  /** @type {Started} */
  const started = await request("POST", "tasks", task);
  location.hash = task.on ? "/fleet" : started.id;
  clearDraft(goal);
  allow.forEach((choice) => (choice.checked = false)); // a permission is for one task
});
goal.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) composer.requestSubmit();
});

onPress(button("demo"), async () => {
  /** @type {Started} */
  const started = await request("POST", "demo");
  location.hash = started.id;
});

onSubmit(button("save-key"), async () => {
  /** @type {{unchecked?: string}} */
  const kept = await request("POST", "keys", { provider: provider.value, key: key.value });
  key.value = "";
  await reloadProviders();
  if (kept.unchecked) setText(box("key-state"), `The key is saved, but could not be checked: ${kept.unchecked}`);
  goal.focus();
});

/** @param {string} name */
function use(name) {
  model.choose(name);
  goal.focus();
}

function drawKeyState() {
  setText(box("key-state"), keyPlaces[providers.find(({ id }) => id === provider.value)?.key ?? ""] ?? "");
}
provider.onchange = drawKeyState;

/** @param {wire.Provider} source */
const modelsOf = (source) => source.models.map((name) => `${source.id}/${name}`);

async function loadProviders() {
  /** @type {wire.Providers} */
  const answer = await request("GET", "providers");
  providers = answer.providers;
  const [keyed, local] = [providers.filter((p) => p.needs_key), providers.filter((p) => !p.needs_key)];
  const usable = [...keyed.filter((p) => p.key), ...local].flatMap(modelsOf);
  syncList(provider, keyed, (p) => p.id, (p) => new Option(p.name, p.id));
  syncList(box("models"), usable, String, (name) => new Option(name));
  syncList(box("local-models"), local.flatMap(modelsOf), String, (name) => Object.assign(make("button", "", name), { onclick: () => use(name) }));
  showText(box("local-state"), sentence(local.map((p) => p.problem ?? "").join(" ").trim()));
  drawKeyState();
  offerModels(answer, usable);

  // Decided once, so that the page does not jump when a key is saved.
  if (firstRun === undefined) {
    firstRun = usable.length === 0;
    setup.open = firstRun;
    setup.classList.toggle("first-run", firstRun);
    setText(box("setup-title"), firstRun ? "Welcome. Choose how to begin" : "Keys, local models and the demo");
    if (firstRun) composer.before(setup);
  }
}

const reloadProviders = refresher(loadProviders);
button("local-refresh").onclick = reloadProviders;

addPage("home", {});
onStatus(offerDesktops);
onConnected(reloadProviders);
poll(providersEvery, () => current.name === "home" && reloadProviders());
