// A task's timeline, built from its events alone. A live view, a reload and a
// replay all go through apply, and so show the same thing.

import { forPage } from "./advice.js";
import { request } from "./api.js";
import { isLive, scopesText, scopeText, sentence, tokensOf } from "./format.js";

/** @type {Record<string, string>} */
const decisionLabels = { once: "Allowed once to", task: "Allowed for this task to", deny: "Not allowed to", withdrawn: "Your message withdrew the request to" };

export class TimelineModel {
  /** @type {Row[]} */
  rows = [];
  /** @type {Status | undefined} */
  status;
  /** Why the latest run ended, in words and as a code. */
  ending = "";
  reason = "";
  /** The number of the latest run. */
  run = 0;
  /** @type {Step | undefined} The latest step of the latest run. */
  lastStep;
  /** @type {string[]} What the latest run had planned and never began. */
  unsent = [];
  /** The model's last words, if the latest run ended with them. */
  answer = "";
  steps = 0;
  tokens = 0;
  /** How many rows of a script's table are done. */
  rowsDone = 0;

  /** The row of the table that has begun and not ended, or 0. */
  #openRow = 0;
  #lastID = 0;
  /** @type {Numbered[] | undefined} Events that came while the past was loading. */
  #waiting = [];
  /** @type {Map<string, Row>} The rows of steps and replies that have yet to end. */
  #open = new Map();
  /** @type {Screenshot | undefined} */
  #screenshot;
  /** @type {Map<number, Row>} The row of each run's ending. */
  #endings = new Map();
  /** Whether the run yields to the person's own mouse and keyboard. */
  #held = false;
  /** @type {number | undefined} The time of the last event, if the run has waited for the person since. */
  #waitingSince;

  /** @param {string} taskID */
  constructor(taskID) {
    this.taskID = taskID;
  }

  /** Reads all that has happened since the last event. */
  async catchUp() {
    this.#waiting ??= [];
    for (let more = true; more; ) {
      /** @type {Numbered[]} */
      const page = await request("GET", `tasks/${encodeURIComponent(this.taskID)}/events?after=${this.#lastID}`);
      page.forEach((numbered) => this.#apply(numbered));
      more = page.length >= 1000;
    }
    this.#waiting.forEach((numbered) => this.#apply(numbered));
    this.#waiting = undefined;
  }

  /** Holds live events back until the next catchUp, as some may have been missed. */
  interrupt() {
    this.#waiting ??= [];
  }

  /** @param {Numbered} numbered */
  receive(numbered) {
    if (this.#waiting) this.#waiting.push(numbered);
    else this.#apply(numbered);
  }

  /** @param {Numbered} numbered */
  #apply({ id, event }) {
    if (id <= this.#lastID) return;
    this.#lastID = id;
    this.status = event.status ?? this.status;
    this.run = Math.max(this.run, event.run ?? 0);
    this.#screenshot = event.step?.screenshot ?? event.screenshot ?? this.#screenshot;
    this.#countWait(event);
    if (event.step) this.#applyStep(event.step);
    else if (event.reply) this.#applyReply(event, event.reply);
    else this.#applyOther(event);
  }

  /**
   * Adds the time since the last event to the wait of each open step, if it went by waiting for the person.
   * @param {LogEvent} event
   */
  #countWait({ type, at }) {
    const now = Date.parse(at);
    for (const row of this.#open.values()) if (row.step) row.waited += now - (this.#waitingSince ?? now);
    if (type === "run_held") this.#held = true;
    if (type === "run_released" || type === "step_finished") this.#held = false;
    const waits = this.#held || this.status === "paused" || this.status === "awaiting_approval";
    this.#waitingSince = waits ? now : undefined;
  }

  /**
   * Takes how the task stands from the task itself, where its events cannot tell.
   * @param {Task} task
   */
  adopt({ status, reason, detail = "", run }) {
    Object.assign(this, { status, reason, run, ending: isLive(status) ? "" : detail });
  }

  /**
   * @param {Row["kind"]} kind
   * @param {string} text
   * @param {string} at
   */
  #add(kind, text, at) {
    /** @type {Row} */
    const row = { kind, text, at, depth: this.#depth(), detail: "", status: "", waited: 0, notice: "", screenshot: this.#screenshot };
    this.rows.push(row);
    return row;
  }

  /** How many subtasks are under way. */
  #depth() {
    return [...this.#open.values()].filter((row) => row.step?.tool === "subtask").length;
  }

  /**
   * @param {"step" | "reply"} kind
   * @param {{n: number, status: StepStatus}} item
   * @param {string} at
   */
  #rowOf(kind, { n, status }, at) {
    const row = this.#open.get(kind + n) ?? this.#add(kind, "", at);
    if (status === "running") this.#open.set(kind + n, row);
    else this.#open.delete(kind + n);
    row.status = status;
    row.notice = "";
    return row;
  }

  /** @param {Step} step */
  #applyStep(step) {
    if (step.row && step.row !== this.#openRow && step.status === "running") this.#add("note", `Row ${step.row}`, step.started_at);
    if (step.row) this.#openRow = step.ends_row && step.status === "ok" ? 0 : step.row;
    if (step.row && !this.#openRow) this.rowsDone++;
    const row = this.#rowOf("step", step, step.started_at);
    const detail = [step.output?.trimEnd(), sentence(forPage(step.error ?? ""))].filter(Boolean).join("\n");
    // Only the step's first event has the whole of a long action.
    const text = step.action ?? (row.step?.summary === step.summary ? row.text : step.summary);
    Object.assign(row, { step, text, detail, until: step.finished_at, screenshot: this.#screenshot });
    if (!step.depth) this.lastStep = step;
    this.steps = Math.max(this.steps, step.n);
  }

  /**
   * @param {LogEvent} event
   * @param {Reply} reply
   */
  #applyReply(event, reply) {
    const row = this.#rowOf("reply", reply, event.at);
    row.text += event.text ?? "";
    if (reply.status !== "running") {
      Object.assign(row, { text: reply.text, usage: reply.usage, until: event.at });
      this.tokens += tokensOf(reply.usage);
    }
  }

  /** @param {LogEvent} event */
  #applyOther(event) {
    const { type, text = "", at, approval } = event;
    switch (type) {
      case "run_queued":
        this.lastStep = undefined;
        this.ending = this.answer = "";
        this.unsent = [];
        if (text) this.#add("message", text, at);
        break;
      case "step_output": {
        const row = this.#open.get(`step${this.steps}`);
        if (row) row.detail += text;
        break;
      }
      case "not_sent":
        this.unsent.push(...text.split("\n"));
        this.#add("note", "Planned, but not sent", at).detail = text;
        break;
      case "run_stopping":
        this.ending = text;
        break;
      case "run_finished":
        this.#applyEnding(event);
        break;
      case "approval_answered":
        if (approval?.decision) this.#add("note", `${decisionLabels[approval.decision]} ${scopesText(approval)}`, at);
        break;
      case "grant_revoked":
        this.#add("note", `No longer allowed to ${scopeText(text)}`, at);
        break;
      case "run_paused":
        this.#add("note", text.startsWith("paused") ? sentence(text) : `Paused: ${text}`, at);
        break;
      case "run_resumed":
        this.#add("note", "Resumed", at);
        break;
      case "message":
        this.#add("message", text, at);
        break;
      default:
        this.#addNotice(sentence(forPage(text)), at);
    }
  }

  /** @param {LogEvent} event */
  #applyEnding({ text = "", reason = "", at, status, run = 0 }) {
    const last = this.rows.findLast((row) => row.kind !== "note");
    if (last?.kind === "reply" && last.status === "ok" && status !== "stopped") this.answer = last.text;
    this.ending = text;
    this.reason = reason;
    const words = this.asks ? text : sentence(forPage(text));
    this.#endings.set(run, Object.assign(this.#add("end", words || "The run has ended.", at), { status }));
  }

  /** Fetches the screens that stops have left. Each is stored after its run's ending, by when the next run may have begun. */
  async loadStopScreens() {
    if (this.#endings.size === 0) return;
    /** @type {store.StopScreen[]} */
    const screens = await request("GET", `tasks/${encodeURIComponent(this.taskID)}/stop-screens`);
    for (const { run, screenshot } of screens) {
      Object.assign(this.#endings.get(run) ?? {}, { screenshot });
      if (run === this.run) this.#screenshot = screenshot;
    }
  }

  /** Whether the latest run ended with a question of the model's own, which is then its ending. */
  get asks() {
    return this.status === "needs_input" && !this.reason;
  }

  /**
   * @param {string} text empty for an event that only ends the last notice
   * @param {string} at
   */
  #addNotice(text, at) {
    if (text) this.#add("note", text, at);
    for (const row of this.#open.values()) row.notice = text;
  }

  /**
   * The row that shows what the task is doing now.
   * @returns {number}
   */
  latest() {
    const open = [...this.#open.values()].at(-1);
    return open ? this.rows.lastIndexOf(open) : this.rows.length - 1;
  }

  /**
   * A row's status as it is shown: an unfinished one stands as its run does, so no spinner outlives a run.
   * @param {Row} row
   */
  statusOf(row) {
    if (row.status !== "running") return row.status;
    return isLive(this.status) ? (this.status ?? "") : "cancelled";
  }
}
