// The review of a recording or a task before it is saved as a script: all that was typed, and what is to become of each text.

import { request } from "./api.js";
import { onPress, onSubmit } from "./buttons.js";
import { box, button, make, part, setText, showText } from "./dom.js";
import { countText, sentence } from "./format.js";
import { drawOutline } from "./script-outline.js";
import { addressOf, afterPause, messageOf, showView } from "./script-views.js";
import { oneLine } from "./visible.js";

/**
 * @typedef {object} Review
 * @property {string} heading
 * @property {string} name
 * @property {string[]} warnings
 * @property {record.Typed[]} typed
 * @property {boolean} makesSecrets whether a text can still be turned into a secret
 * @property {(choices: Required<record.Choices>) => Promise<string>} write returns the script
 * @property {() => unknown} discard
 * @property {() => unknown} [saved]
 */

const name = part("review-name", HTMLInputElement);

const sameEachTime = "Type the same each time";

/**
 * Returns a text as the script's writer will have it: with a mark wherever a parameter's value
 * stands other than inside a word, the longest value first.
 * @param {string} text
 * @param {Record<string, string>} params
 */
function withMarks(text, params) {
  const entries = Object.entries(params).sort(([a, aValue], [b, bValue]) => bValue.length - aValue.length || (a < b ? -1 : 1));
  if (entries.length === 0) return text;
  const wordEdge = "(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))";
  const values = entries.map(([, value]) => value.replace(/[^\w\s]/g, "\\$&"));
  return text.replace(new RegExp(`${wordEdge}(?:${values.join("|")})${wordEdge}`, "g"), (found) => `{{${entries.find(([, value]) => value === found)?.[0]}}}`);
}

/** One typed text, with the choice of what becomes of it. */
class TypedText {
  #typed;
  #result = Object.assign(make("p", "typed result"), { hidden: true });
  #use = make("select", "");
  #name = Object.assign(make("input", "parameter-name"), { pattern: "[\\p{L}\\p{N}_\\-]+", title: "Letters, digits, - and _" });
  #value = make("textarea", "parameter-value");
  #parameter = [make("label", "", "Its name ", this.#name), make("label", "", "The part that changes ", this.#value)];

  /**
   * @param {record.Typed} typed
   * @param {boolean} makesSecrets
   */
  constructor(typed, makesSecrets) {
    this.#typed = typed;
    const uses = typed.unsure ? { "": "Ask for it as a secret", plain: "Keep it: it is no password" } : { "": sameEachTime, parameter: "Ask for it at each run", ...(makesSecrets && { secret: "Ask for it as a secret" }) };
    this.#use.append(...Object.entries(uses).map(([value, words]) => new Option(words, value)));
    this.#use.oninput = () => this.#draw();
    this.#name.value = `text${typed.n}`;
    Object.assign(this.#value, { rows: 1, value: typed.text.trim() });
    this.element = make("li", "", this.#shownText(), make("p", "hint", oneLine(typed.where)));
    if (!typed.secret) this.element.append(make("div", "fields", make("label", "", "In the script ", this.#use), ...this.#parameter), this.#result);
    this.#draw();
  }

  #shownText() {
    const { text, secret, unsure, length = 0 } = this.#typed;
    if (secret) return make("p", "", "A password, which was not kept. Each run asks for it.");
    if (unsure) return make("p", "", `${countText(length, "character")} that did not show on the screen, and may be a password.`);
    return make("p", "typed", oneLine(text));
  }

  #draw() {
    const isParameter = this.#use.value === "parameter";
    this.#parameter.forEach((label) => (label.hidden = !isParameter));
    this.#name.disabled = this.#value.disabled = !isParameter;
    this.#name.required = this.#value.required = true;
  }

  /**
   * Says what the script will type, as a parameter that was made of another text changes this one too.
   * @param {Record<string, string>} params
   */
  drawResult(params) {
    const { text, secret, unsure } = this.#typed;
    if (secret || unsure) return;
    const marked = withMarks(text, params);
    const [asTyped] = this.#use.options;
    if (asTyped) asTyped.text = marked === text ? sameEachTime : "Type it with the values of each run";
    showText(this.#result, marked === text || this.#use.value === "secret" ? "" : oneLine(`Becomes: ${marked}`));
  }

  /** @param {Required<record.Choices>} choices */
  addTo({ params, secrets, plain }) {
    if (this.#use.value === "secret") secrets.push(this.#typed.n);
    if (this.#use.value === "plain") plain.push(this.#typed.n);
    if (this.#use.value !== "parameter") return;
    const [key, value] = [this.#name.value, this.#value.value];
    if (!this.#name.validity.valid || !value) throw new Error("A value to ask for needs a name of letters and digits, and the part of the text that changes.");
    if (key in params && params[key] !== value) throw new Error(`Two different texts are both named ${key}: rename one.`);
    params[key] = value;
  }
}

/** @type {Review} */
let review;
/** @type {TypedText[]} */
let texts = [];
let previews = 0;

function write() {
  const choices = { name: name.value, params: Object.create(null), secrets: [], plain: [] };
  texts.forEach((text) => text.addTo(choices));
  texts.forEach((text) => text.drawResult(choices.params));
  return review.write(choices);
}

async function preview() {
  const mine = ++previews;
  /** @type {wire.ScriptCheck} */
  let check;
  try {
    ({ check } = /** @type {wire.CheckedScript} */ (await request("POST", "scripts/check", { text: await write() })));
  } catch (error) {
    check = { problem: messageOf(error) };
  }
  if (mine !== previews) return;
  showText(box("review-problem"), sentence(check.problem ?? ""));
  drawOutline(box("review-steps"), check.outline);
}

/** @param {Review} next */
export function showReview(next) {
  review = next;
  texts = next.typed.map((typed) => new TypedText(typed, next.makesSecrets));
  name.value = next.name;
  setText(box("review-title"), next.heading);
  setText(box("review-hint"), texts.length ? "All that you see here is saved in the script. Choose what should differ from one run to the next: it then changes wherever it was typed." : "Nothing that could be made to differ from one run to the next.");
  box("review-warnings").replaceChildren(...next.warnings.map((warning) => make("li", "alert", oneLine(sentence(warning)))));
  box("review-typed").replaceChildren(...texts.map((text) => text.element));
  drawOutline(box("review-steps"));
  showView(box("script-review"));
  return preview();
}

box("review-typed").oninput = afterPause(preview);
onPress(button("review-discard"), () => review.discard());
onSubmit(button("review-save"), async () => {
  /** @type {wire.SavedScript} */
  const saved = await request("POST", "scripts", { name: name.value, text: await write() });
  location.replace(addressOf("read", saved.name));
  await review.saved?.();
});
