// A script's progress through its table, and the outcome of each row.

import { download, refresher, request } from "./api.js";
import { onPress } from "./buttons.js";
import { make, setText } from "./dom.js";
import { countText } from "./format.js";
import { oneLine } from "./visible.js";

const pageSize = 50;
/** In milliseconds, while the task is live. */
const reloadEvery = 1000;
const number = new Intl.NumberFormat("en");

/** @type {Record<wire.RowOutcome, {words: string, tone: string}>} */
const outcomes = {
  done: { words: "Done", tone: "ok" },
  running: { words: "Running", tone: "running" },
  failed: { words: "Failed", tone: "failed" },
  stopped: { words: "Stopped", tone: "stopped" },
  skipped: { words: "Skipped", tone: "needs_input" },
  waiting: { words: "Not begun", tone: "queued" },
};

/** @param {wire.RowResult} row */
function tableRow({ n, outcome, values, error }) {
  const pill = make("span", "pill", outcomes[outcome].words);
  pill.dataset.status = outcomes[outcome].tone;
  const details = make("td", "", make("p", "", oneLine(values)), error ? make("p", "hint", oneLine(error)) : "");
  return make("tr", "", Object.assign(make("th", "", number.format(n)), { scope: "row" }), make("td", "", pill), details);
}

export class RowsPanel {
  #bar = Object.assign(make("progress", ""), { id: "row-bar", ariaLabel: "Rows behind it" });
  #text = Object.assign(make("span", ""), { id: "row-text" });
  #body = make("tbody", "");
  #range = make("span", "hint");
  #earlier = Object.assign(make("button", "quiet", "Earlier"), { id: "rows-earlier" });
  #later = Object.assign(make("button", "quiet", "Later"), { id: "rows-later" });
  #troubled = Object.assign(make("input", ""), { type: "checkbox", id: "rows-troubled" });
  #goTo = Object.assign(make("input", ""), { type: "number", min: "1", id: "rows-go-to" });
  #taskID = "";
  #offset = 0;
  /** How the task stood at the last load. */
  #loadedState = "";
  #loadedAt = 0;
  #timer = 0;
  /** @type {wire.RowPage | undefined} */
  #page;
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
    const head = make("thead", "", make("tr", "", ...["Row", "Outcome", "Values"].map((name) => make("th", "", name))));
    const table = Object.assign(make("div", "scroller", make("table", "", head, this.#body)), { tabIndex: 0, role: "region", ariaLabel: "Each row's outcome" });
    const save = Object.assign(make("button", "quiet", "Download the outcomes"), { id: "rows-download" });
    const filters = [make("label", "", this.#troubled, " Only those that went wrong"), make("label", "", "Go to row ", this.#goTo)];
    const summary = make("summary", "", this.#bar, " ", this.#text);
    this.element = Object.assign(make("details", "", summary, table, make("div", "buttons", this.#earlier, this.#range, this.#later, ...filters, save)), { id: "row-progress" });
    this.element.ontoggle = () => this.#turnTo(this.#offset);
    this.#earlier.onclick = () => this.#turnTo(this.#offset - pageSize);
    this.#later.onclick = () => this.#turnTo(this.#offset + pageSize);
    this.#troubled.onchange = () => this.#turnTo(0);
    this.#goTo.oninput = () => {
      this.#troubled.checked = false;
      this.#turnTo(Math.min(Math.floor(this.#goTo.valueAsNumber || 1), this.#bar.max) - 1);
    };
    onPress(save, () => download(`tasks/${this.#taskID}/rows?format=csv`));
  }

  /** @param {number} offset */
  #turnTo(offset) {
    this.#offset = Math.max(0, offset);
    void this.#reload();
  }

  #reload = refresher(async () => {
    const taskID = this.#taskID;
    if (!taskID) return;
    const offset = this.#offset;
    /** @type {wire.RowPage} */
    const page = await request("GET", `tasks/${taskID}/rows?offset=${offset}&limit=${pageSize}${this.#troubled.checked ? "&troubled" : ""}`);
    if (taskID !== this.#taskID) return;
    this.#page = page;
    this.#loadedAt = performance.now();
    this.#body.replaceChildren(...page.rows.map(tableRow));
    const last = offset + page.rows.length;
    setText(this.#range, page.rows.length ? `${number.format(offset + 1)} to ${number.format(last)} of ${number.format(page.matching)}` : "None");
    this.#earlier.disabled = offset === 0;
    this.#later.disabled = last >= page.matching;
    this.#redraw();
  });

  /**
   * @param {Task | undefined} task
   * @param {number} rowsDone
   */
  draw(task, rowsDone) {
    const taskID = task?.row_count ? task.id : "";
    this.element.hidden = !taskID;
    if (taskID !== this.#taskID) this.#open(taskID);
    if (!task?.row_count) return;
    // A closed list needs only its counts, which change with the status.
    const state = [task.run, task.status, this.element.open && rowsDone].join();
    if (state !== this.#loadedState) this.#reloadSoon(task.status === "running");
    this.#loadedState = state;
    const { skipped = 0, failed = 0 } = this.#page?.counts ?? {};
    Object.assign(this.#bar, { max: task.row_count, value: rowsDone + skipped });
    const trouble = [skipped && `${number.format(skipped)} skipped`, failed && `${number.format(failed)} failed`].filter(Boolean);
    setText(this.#text, [`${number.format(rowsDone)} of ${countText(task.row_count, "row")} done`, ...trouble].join(", "));
  }

  /** @param {boolean} mayWait */
  #reloadSoon(mayWait) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#reload, mayWait ? this.#loadedAt + reloadEvery - performance.now() : 0);
  }

  /** @param {string} taskID */
  #open(taskID) {
    [this.#taskID, this.#offset, this.#loadedState, this.#page] = [taskID, 0, "", undefined];
    this.element.open = this.#troubled.checked = false;
    this.#goTo.value = "";
    this.#body.replaceChildren();
  }
}
