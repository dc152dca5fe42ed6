// A model's repair of a script, as a change that the person can apply to the library's script.

import { call, request } from "./api.js";
import { onPress } from "./buttons.js";
import { make, setText } from "./dom.js";
import { report } from "./problem.js";
import { addressOf, scriptPath } from "./script-views.js";
import { oneLine } from "./visible.js";

/** A PNG file in base64, which would fill the page. */
const picture = /: iVBORw0KGgo[\w+/=]+$/;

/** @param {string} line of a unified diff */
function diffLine(line) {
  const text = oneLine(line.replace(picture, ": (a picture)"));
  if (line.startsWith("@@")) return make("span", "hint", `From line ${/\d+/.exec(line)}:`);
  if (line.startsWith("+")) return make("ins", "", text);
  return make(line.startsWith("-") ? "del" : "span", "", text);
}

export class RepairPanel {
  #explanation = make("p", "hint");
  #diff = Object.assign(make("pre", "diff scroller"), { tabIndex: 0, role: "region", ariaLabel: "The change to the script" });
  #apply = Object.assign(make("button", ""), { id: "repair-apply" });
  /** The task and run whose repair was asked for. */
  #subject = "";
  /** @type {wire.RepairedScript | undefined} */
  #repaired;
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
    const summary = make("summary", "", "A model repaired a step. See the change");
    this.element = Object.assign(make("details", "", summary, this.#explanation, this.#diff, make("div", "buttons", this.#apply)), { id: "repair", hidden: true });
    onPress(this.#apply, () => this.#save());
  }

  /** @param {Task | undefined} task one that has ended, and that a model may have repaired */
  draw(task) {
    const subject = task ? `${task.id} ${task.run}` : "";
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.element.hidden = true;
    this.element.open = false;
    if (task) this.#load(task.id, subject).catch((error) => subject === this.#subject && report(error));
  }

  /**
   * @param {string} taskID
   * @param {string} subject
   */
  async #load(taskID, subject) {
    const response = await call(`tasks/${taskID}/repair`);
    if (response.status === 404) return;
    const repair = await response.json();
    if (!response.ok) throw new Error(repair.error);
    /** @type {wire.Runnable} */
    const { script } = await request("GET", `tasks/${taskID}/again`);
    /** @type {wire.RepairedScript} */
    const repaired = await request("POST", "scripts/repair", { script, repair });
    if (subject !== this.#subject) return;
    this.#repaired = repaired;
    const unmatched = "None of your scripts has these very steps any more, so none is changed.";
    setText(this.#explanation, `Read it first: it has the model's detours too. ${repaired.version ? "" : unmatched}`);
    setText(this.#apply, repaired.version ? "Apply it to the script" : "Save it as a new script");
    if (repaired.version) this.#explanation.append(`It changes “${oneLine(repaired.name)}”.`);
    const [, , ...lines] = repaired.diff.trimEnd().split("\n"); // the first two name the files
    this.#diff.replaceChildren(...lines.map(diffLine));
    this.element.hidden = false;
    this.#redraw();
  }

  async #save() {
    if (!this.#repaired) return;
    const { name, version, text } = this.#repaired;
    /** @type {wire.SavedScript} */
    const saved = await (version ? request("PUT", scriptPath(name), { version, text }) : request("POST", "scripts", { name, text, numbered: true }));
    location.hash = addressOf("read", saved.name);
  }
}
