// The fields for a script's parameters and secrets, and its table of rows.

import { call } from "./api.js";
import { make } from "./dom.js";
import { clearDraft, openDraft } from "./drafts.js";
import { TableChooser } from "./script-table.js";
import { afterPause } from "./script-views.js";
import { oneLine } from "./visible.js";

/** The field for one value. */
class ValueField {
  #parameter;
  #fallback;
  #hint = make("span", "hint");
  /** A default that the person has left alone is not sent, so that a misnamed column is still noticed. */
  #touched;

  /**
   * @param {script.Parameter} parameter
   * @param {string | undefined} last what an earlier run was given
   * @param {string} subject names its draft, or is "" for what may be a password
   */
  constructor(parameter, last, subject) {
    this.#parameter = parameter;
    this.#fallback = last ?? parameter.default ?? "";
    // A one-line field would drop the line breaks of what is pasted into it.
    this.input = subject ? Object.assign(make("textarea", ""), { rows: 1 }) : Object.assign(make("input", ""), { type: "password", autocomplete: "new-password" });
    this.input.dataset.parameter = parameter.name;
    if (subject) openDraft(this.input, `${subject}.${parameter.name}`, this.#fallback);
    this.#touched = last !== undefined || this.input.value !== this.#fallback;
    this.input.addEventListener("input", () => (this.#touched = true));
    // Enter is pressed out of habit, and a line break in a value would press it in the application.
    this.input.onkeydown = (event) => void (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.preventDefault());
    this.element = make("label", "", make("span", "name", oneLine(parameter.name), " ", this.#hint), this.input);
  }

  get name() {
    return this.#parameter.name;
  }

  get isGiven() {
    return this.#touched && (this.input.value !== "" || this.#parameter.default !== undefined);
  }

  /**
   * @param {boolean} inTable
   * @param {boolean} optional
   */
  draw(inTable, optional) {
    this.input.disabled = inTable;
    this.input.required = !optional && this.#parameter.default === undefined;
    this.#hint.textContent = inTable ? "(from the table)" : this.#parameter.secret ? "(a secret, never kept)" : "";
  }

  forget() {
    clearDraft(this.input, "");
  }
}

export class ValueFields {
  #fields;
  #chooser;
  #optional;
  /** An earlier run's values that have no field here. */
  #fixed;

  /**
   * @param {wire.Runnable} runnable
   * @param {{subject: string, parameters: script.Parameter[], tableLabel?: string, optional?: boolean}} options with no label, no table is offered
   */
  constructor(runnable, { subject, parameters, tableLabel, optional = false }) {
    const last = new Map(Object.entries(runnable.request.set ?? {}));
    this.#optional = optional;
    this.#fixed = Object.fromEntries([...last].filter(([name]) => !parameters.some((parameter) => parameter.name === name)));
    this.#fields = parameters.map((parameter) => new ValueField(parameter, last.get(parameter.name), runnable.hidden?.includes(parameter.name) ? "" : subject));
    this.#chooser = tableLabel ? new TableChooser(tableLabel, runnable, () => this.#given(), () => this.#draw()) : undefined;
    const fields = make("div", "fields", ...this.#fields.map((field) => field.element));
    fields.hidden = parameters.length === 0;
    fields.oninput = afterPause(() => this.#chooser?.read());
    this.element = make("div", "script-values", fields, this.#chooser?.element ?? "");
    this.#draw();
  }

  #given() {
    return { ...this.#fixed, ...Object.fromEntries(this.#fields.filter((field) => field.isGiven).map((field) => [field.name, field.input.value])) };
  }

  #draw() {
    const table = this.#chooser?.table;
    // While a file cannot be read, its own message says what is missing.
    const unread = Boolean(this.#chooser?.hasFile) && !table;
    for (const field of this.#fields) field.draw(table?.filled?.includes(field.name) ?? false, this.#optional || unread);
  }

  get hasFile() {
    return this.#chooser?.hasFile ?? false;
  }

  /** The fields that hold nothing. */
  get empty() {
    return this.#fields.filter((field) => !field.isGiven);
  }

  /** @returns {Promise<script.Values>} with the table as it is on the disk now */
  async values() {
    const set = this.#given();
    const table = await this.#chooser?.read();
    if (table?.problem) throw new Error(table.problem);
    return { set, ...table?.values };
  }

  forget() {
    this.#fields.forEach((field) => field.forget());
  }
}

/**
 * Returns the JSON of an object that has a script's members and others. The script stays text,
 * as JavaScript would round a long number among a step's arguments.
 * @param {string} script a JSON object with at least one member
 * @param {object} others likewise
 */
export const withScript = (script, others) => `${script.slice(0, -1)},${JSON.stringify(others).slice(1)}`;

/**
 * @param {string} path
 * @param {string} body JSON
 * @returns {Promise<Started>}
 */
export async function startRun(path, body) {
  const response = await call(path, { method: "POST", body });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
