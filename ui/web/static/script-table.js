// Choosing a table of rows from the person's disk, and showing what the daemon reads in it.

import { request } from "./api.js";
import { make, showText } from "./dom.js";
import { countText, sentence } from "./format.js";
import { bytesOf, messageOf } from "./script-views.js";
import { oneLine } from "./visible.js";

const encodings = {
  "": "Unicode (UTF-8)",
  "windows-1252": "Western European (Windows)",
  "windows-1250": "Central European (Windows)",
  "windows-1251": "Cyrillic (Windows)",
  "windows-1253": "Greek (Windows)",
  "windows-1254": "Turkish (Windows)",
  "windows-1255": "Hebrew (Windows)",
  "windows-1256": "Arabic (Windows)",
  macintosh: "Western European (Mac)",
  shift_jis: "Japanese (Shift JIS)",
  gbk: "Chinese, simplified (GBK)",
  big5: "Chinese, traditional (Big5)",
  "euc-kr": "Korean (EUC-KR)",
  "utf-16le": "Unicode (UTF-16)",
};

export class TableChooser {
  #chooser = Object.assign(make("input", "table-file"), { type: "file", accept: ".csv,.tsv,.txt,.json,.jsonl,.ndjson,.xlsx" });
  #encoding = make("select", "table-encoding", ...Object.entries(encodings).map(([value, words]) => new Option(words, value)));
  #sheet = make("select", "table-sheet");
  #encodingField = make("label", "", "Encoding ", this.#encoding);
  #sheetField = make("label", "", "Sheet ", this.#sheet);
  #problem = make("p", "alert table-problem");
  #defaults = make("p", "alert caution table-defaults");
  #preview = make("ul", "preview");
  #remove = Object.assign(make("button", "quiet table-remove", "Remove the table"), { type: "button" });
  #script;
  #parameters;
  #given;
  #changed;
  #readings = 0;
  /** @type {File | undefined} */
  #file;
  /** @type {wire.Table | undefined} The rows that a run would get. */
  table;

  /**
   * @param {string} label
   * @param {wire.Runnable} runnable its rows, if it has any, are the table until a file is chosen
   * @param {() => Record<string, string>} given returns the values that are set for all rows
   * @param {() => void} changed
   */
  constructor(label, { script, table, parameters = [] }, given, changed) {
    this.#script = script;
    this.#parameters = parameters;
    this.#given = given;
    this.#changed = changed;
    const status = Object.assign(make("div", "stack", this.#problem, this.#defaults, this.#preview), { role: "status" });
    const fields = make("div", "fields", make("label", "", `${label} `, this.#chooser), this.#encodingField, this.#sheetField);
    this.element = make("div", "stack", fields, status, make("div", "buttons", this.#remove));
    // Or choosing the same file again, once mended, would be no change.
    this.#chooser.onclick = () => (this.#chooser.value = "");
    this.#chooser.onchange = () => this.#choose(this.#chooser.files?.[0]);
    this.#encoding.onchange = this.#sheet.onchange = () => this.read();
    this.#remove.onclick = () => {
      this.#chooser.value = "";
      this.#chooser.focus();
      void this.#choose(undefined);
    };
    this.#encodingField.hidden = this.#sheetField.hidden = true;
    this.table = table;
    this.#draw(table ? [`The same ${countText(table.count ?? 0, "row")} as last time`] : [], "");
  }

  /** Whether a file is chosen, be it readable or not. */
  get hasFile() {
    return Boolean(this.#file);
  }

  /** @param {File | undefined} file */
  async #choose(file) {
    this.#file = file;
    this.table = undefined;
    this.#encoding.value = "";
    this.#sheet.replaceChildren();
    this.#encodingField.hidden = this.#sheetField.hidden = true;
    this.#readings++;
    this.#draw([], "");
    this.#changed();
    await this.read();
  }

  /**
   * Reads the file again, as what a table must hold depends on the other values.
   * @returns {Promise<wire.Table | undefined>}
   */
  async read() {
    const [file, mine] = [this.#file, ++this.#readings];
    if (!file) return this.table;
    /** @type {wire.Table} */
    let read;
    const asked = { script: this.#script, set: this.#given(), encoding: this.#encoding.value, sheet: this.#sheet.value };
    try {
      read = await request("POST", "scripts/table", { ...asked, rows: await bytesOf(file) });
      read.problem &&= `${file.name}: ${read.problem}`;
    } catch (error) {
      read = { problem: messageOf(error) };
    }
    if (mine === this.#readings) this.#take(file, read);
    return read;
  }

  /**
   * @param {File} file
   * @param {wire.Table} read
   */
  #take(file, read) {
    this.table = read.values && read;
    if (read.needs === "encoding") this.#encodingField.hidden = false;
    if (read.needs === "sheet" && this.#sheetField.hidden) {
      this.#sheet.append(new Option("Choose one", ""), ...(read.sheets ?? []).map((sheet) => new Option(sheet, sheet)));
      this.#sheetField.hidden = false;
    }
    const { problem = "" } = read;
    this.#draw(problem ? [] : [`${file.name}: ${countText(read.count ?? 0, "row")}`, ...(read.preview ?? [])], problem);
    this.#changed();
  }

  /** Warns of each parameter that no column and no field gives a value, as a column may have been meant for it. */
  #defaultsText() {
    const rows = this.#file && this.table?.values?.rows;
    if (!rows) return "";
    // The rows are a list of objects, or one object with a list for each column.
    const sources = [this.#given(), rows].flat();
    const left = this.#parameters.filter(({ name }) => !sources.some((values) => Object.hasOwn(values, name)));
    const warnings = left.flatMap(({ name, default: value }) => (value === undefined ? [] : `The table has no column “${name}”, so every row will use “${value}”.`));
    if (warnings.length === 0) return "";
    return `${warnings.join(" ")} If that should differ from row to row, give its column that name in the file, and choose the file again.`;
  }

  /**
   * @param {string[]} preview
   * @param {string} problem
   */
  #draw(preview, problem) {
    showText(this.#problem, oneLine(problem));
    showText(this.#defaults, oneLine(this.#defaultsText()));
    this.#preview.replaceChildren(...preview.map((line, i) => make("li", "", oneLine(i ? sentence(line) : line))));
    this.#preview.hidden = preview.length === 0;
    /** @type {HTMLElement} */ (this.#remove.parentElement).hidden = !problem && preview.length === 0;
  }
}
