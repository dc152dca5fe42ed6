// The first page: the task box, and setting up a model.

import { attempt, refresher, request } from "./api.js";
import { box, button, make, part, setText, showText, syncList } from "./dom.js";
import { sentence } from "./words.js";

const composer = part("composer", HTMLFormElement);
const goal = part("goal", HTMLTextAreaElement);
const model = part("model", HTMLInputElement);
const desktop = part("desktop", HTMLSelectElement);
const on = part("on", HTMLSelectElement);
const provider = part("provider", HTMLSelectElement);
const key = part("key", HTMLInputElement);
const setup = part("setup", HTMLDetailsElement);

/** @type {Record<string, string>} */
const keyPlaces = {
  keyring: "The key is in your keyring.",
  file: "There is no keyring here, so the key is in a file that only you can read.",
  environment: "reins was started with a key in its environment, and uses that one.",
};

/** @type {Provider[]} */
let providers = [];
/** @type {boolean | undefined} */
let firstRun;

/**
 * @param {string} path
 * @param {object} [body]
 */
async function start(path, body) {
  /** @type {{id: string}} */
  const started = await request("POST", path, body);
  if (!on.value || path !== "tasks") location.hash = started.id;
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (button("start").disabled) return;
  const allow = [...box("allow").querySelectorAll("input")].filter((choice) => choice.checked);
  button("start").disabled = true;
  void attempt(async () => {
    await start("tasks", { goal: goal.value, model: model.value.trim(), desktop: desktop.value, on: on.value, allow: allow.map((choice) => choice.value) });
    goal.value = "";
    allow.forEach((choice) => (choice.checked = false)); // a permission is for one task
  }).then(() => (button("start").disabled = false));
});
goal.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) composer.requestSubmit();
});
button("demo").onclick = () => attempt(() => start("demo"));

box("key-form").onsubmit = (event) => {
  event.preventDefault();
  void attempt(async () => {
    await request("POST", "keys", { provider: provider.value, key: key.value });
    key.value = "";
    const first = providers.find(({ id }) => id === provider.value)?.models[0];
    await loadProviders();
    use(`${provider.value}/${first ?? ""}`);
  });
};

/** @param {string} name */
function use(name) {
  model.value = name;
  goal.focus();
}

function drawKeyState() {
  setText(box("key-state"), keyPlaces[providers.find(({ id }) => id === provider.value)?.key ?? ""] ?? "");
}
provider.onchange = drawKeyState;

/** @param {Provider} source */
const modelsOf = (source) => source.models.map((name) => `${source.id}/${name}`);

async function loadProviders() {
  /** @type {{default: string, providers: Provider[]}} */
  const answer = await request("GET", "providers");
  providers = answer.providers;
  const [keyed, local] = [providers.filter((p) => p.needs_key), providers.filter((p) => !p.needs_key)];
  const usable = [...keyed.filter((p) => p.key), ...local].flatMap(modelsOf);
  syncList(provider, keyed, (p) => p.id, (p) => new Option(p.name, p.id));
  syncList(box("models"), usable, String, (name) => new Option(name));
  syncList(box("local-models"), local.flatMap(modelsOf), String, (name) => Object.assign(make("button", "", name), { onclick: () => use(name) }));
  showText(box("local-state"), sentence(local.map((p) => p.problem ?? "").join(" ").trim()));
  drawKeyState();
  const providerOfDefault = providers.find((p) => answer.default.startsWith(`${p.id}/`));
  model.value ||= providerOfDefault?.needs_key && !providerOfDefault.key ? (usable[0] ?? "") : answer.default;

  // Decided once, so that the page does not jump when a key is saved.
  if (firstRun === undefined) {
    firstRun = usable.length === 0;
    setup.open = firstRun;
    setup.classList.toggle("first-run", firstRun);
    setText(box("setup-title"), firstRun ? "Welcome. Choose how to begin" : "Keys, local models and the demo");
    if (firstRun) composer.before(setup);
  }
}

export const reloadProviders = refresher(loadProviders);
button("local-refresh").onclick = reloadProviders;

/** @type {DaemonStatus | undefined} */
let daemon;

function drawDesktopProblem() {
  showText(box("desktop-problem"), sentence((desktop.value === "main" ? daemon?.desktop_problem : daemon?.private_problem) ?? ""));
}
desktop.onchange = drawDesktopProblem;

/** @param {DaemonStatus} status */
export function drawDesktops(status) {
  if (!daemon && status.desktop_problem) desktop.value = "private";
  daemon = status;
  drawDesktopProblem();
}
