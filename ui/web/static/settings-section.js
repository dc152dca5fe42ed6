// One card of the settings page: its list, its result line, and the question before a removal.

import { forPage } from "./advice.js";
import { onPress, Question } from "./buttons.js";
import { box, button, make, part, setText, syncList } from "./dom.js";
import { sentence } from "./format.js";
import { current, onDraw } from "./pages.js";
import { known, reloadAll } from "./settings-state.js";
import { oneLine } from "./visible.js";

const dialog = part("confirm-removal", HTMLDialogElement);
/** @type {(() => unknown) | undefined} */
let remove;

button("cancel-removal").onclick = () => dialog.close();
dialog.addEventListener("keydown", (event) => event.key === "Escape" && dialog.close());
new Question(dialog, () => box("removal-question").textContent).onAnswer(button("really-remove"), () => {
  dialog.close();
  return remove?.();
});

export function clearResults() {
  dialog.close();
  for (const result of box("settings").querySelectorAll(".result")) {
    result.replaceChildren();
    result.classList.remove("alert");
  }
}

/** @param {(settings: wire.Settings) => void} draw */
export const onSettingsDraw = (draw) => onDraw(() => current.name === "settings" && known.settings && draw(known.settings));

export class Section {
  #element;

  /** @param {string} id */
  constructor(id) {
    this.#element = box(id);
  }

  /**
   * @template {HTMLElement} T
   * @param {string} selector
   * @param {new () => T} kind
   */
  find(selector, kind) {
    const found = this.#element.querySelector(selector);
    if (!(found instanceof kind)) throw new Error(`#${this.#element.id} lacks ${selector}`);
    return found;
  }

  /**
   * Makes a change, and says here how that went.
   * @param {() => Promise<string>} work resolves to the words for its success
   */
  async save(work) {
    clearResults();
    const result = this.find(".result", HTMLElement);
    const words = await work().catch((error) => {
      result.classList.add("alert");
      return error.message;
    });
    // Also after a refusal, as the cause may be a change that the page has not seen.
    await reloadAll();
    setText(result, sentence(forPage(words)));
    requestAnimationFrame(() => {
      // The button that was pressed may have gone with its entry.
      if (document.activeElement === document.body || !document.activeElement?.checkVisibility()) this.find("h2", HTMLElement).focus({ preventScroll: true });
      result.scrollIntoView({ block: "nearest" });
    });
  }

  /**
   * Asks before a removal that cannot be taken back.
   * @param {string} question
   * @param {() => Promise<unknown>} work
   */
  confirmRemoval(question, work) {
    clearResults();
    setText(box("removal-question"), oneLine(question));
    remove = () => this.save(() => work().then(() => "Removed."));
    this.find(".entries", HTMLElement).after(dialog);
    dialog.show();
  }

  /** @param {SettingsEntry[]} entries */
  list(entries) {
    const rows = syncList(this.find(".entries", HTMLElement), entries, ({ name, version = "" }) => `${name} ${version}`, createRow);
    entries.forEach(({ state, detail = "" }, i) => {
      const [pill, words] = /** @type {HTMLElement[]} */ ([...(rows[i]?.querySelectorAll("span") ?? [])]);
      if (!pill || !words) return;
      pill.hidden = !state;
      pill.dataset.status = state?.[1];
      setText(pill, state?.[0] ?? "");
      setText(words, oneLine(detail));
    });
  }
}

/** @param {SettingsEntry} entry */
function createRow({ name, actions = {} }) {
  const buttons = Object.entries(actions).map(([label, work]) => {
    const action = make("button", "quiet", label);
    action.ariaLabel = `${label} ${name}`;
    onPress(action, work);
    return action;
  });
  return make("li", "", make("b", "", oneLine(name)), make("p", "", make("span", "pill"), make("span", "hint")), make("div", "buttons", ...buttons));
}
