// The page of one task.

import { download, refresher, request } from "./api.js";
import { onPress, onSubmit, Question } from "./buttons.js";
import { drawCaption } from "./caption.js";
import { offerDeletion } from "./delete.js";
import { box, button, make, part, setText, syncList } from "./dom.js";
import { drawLive } from "./live.js";
import { drawOutcome } from "./outcome.js";
import { report } from "./problem.js";
import { drawScreenshot } from "./screenshot-view.js";
import { TimelineModel } from "./timeline-model.js";
import { textOf, TimelineView } from "./timeline.js";
import { oneLine } from "./visible.js";
import { countText, isLive, scopeText, whenText } from "./format.js";

const replayPace = 700;
const scrubber = part("scrubber", HTMLInputElement);
const message = part("message", HTMLInputElement);

export class TaskPage {
  /** @type {TimelineModel | undefined} */
  timeline;
  /** @type {Task | undefined} */
  #task;
  /** @type {number | undefined} The chosen row; none follows the latest. */
  #chosen;
  #replay = 0;
  #list = new TimelineView((index) => this.#choose(index));
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
    scrubber.oninput = () => this.#choose(scrubber.valueAsNumber);
    button("latest").onclick = () => this.#choose(Infinity);
    button("play").onclick = () => this.#toggleReplay();
    const outcome = new Question(box("outcome"), () => `${this.timeline?.taskID} ${this.timeline?.run} ${this.timeline?.status}`);
    outcome.onAnswer(button("continue"), () => this.#followUp(this.#task?.model ? { text: "Continue." } : this.#task?.row_count ? {} : { step: "retry" }));
    for (const choice of ["retry", "skip"]) outcome.onAnswer(button(choice), () => this.#followUp(this.#task?.row_count ? { row: choice } : { step: choice }));
    onPress(button("export-script"), () => download(`tasks/${this.#task?.id}/export`));
    onPress(button("export-page"), () => download(`tasks/${this.#task?.id}/export?format=html`));
    onSubmit(button("send"), () => this.#followUp({ text: message.value }));
  }

  /** The task as it stands now, once it has loaded. */
  get task() {
    return this.#task && this.timeline?.status ? { ...this.#task, status: this.timeline.status } : undefined;
  }

  /** @param {string} taskID empty for none */
  open(taskID) {
    this.timeline = taskID ? new TimelineModel(taskID) : undefined;
    this.#task = undefined;
    offerDeletion(undefined);
    message.value = "";
    this.#choose(Infinity);
    void this.reload();
  }

  reload = refresher(async () => {
    const timeline = this.timeline;
    if (!timeline) return;
    try {
      /** @type {Promise<Task>} */
      const loading = request("GET", `tasks/${encodeURIComponent(timeline.taskID)}?brief`);
      const [task] = await Promise.all([loading, timeline.catchUp()]);
      if (timeline !== this.timeline) return;
      // A run whose end the log could not take has no event for it.
      if (task.reason === "log_failed" && isLive(timeline.status)) Object.assign(timeline, { status: task.status, ending: task.detail });
      this.#task = task;
    } catch (error) {
      if (timeline === this.timeline && !this.#task) report(error);
    }
    this.#redraw();
  });

  /** @param {{text?: string, step?: string, row?: string}} followUp */
  async #followUp(followUp) {
    await request("POST", `tasks/${this.#task?.id}/messages`, followUp);
    if (followUp.text === message.value) message.value = "";
    this.#choose(Infinity);
    await this.reload(); // or the ending that was just answered could be offered again
  }

  /** @param {number} index */
  #choose(index) {
    clearInterval(this.#replay);
    this.#replay = 0;
    this.#chosen = index >= (this.timeline?.rows.length ?? 0) - 1 ? undefined : Math.max(0, index);
    this.#redraw();
  }

  #toggleReplay() {
    const playing = this.#replay !== 0;
    this.#choose(this.#chosen ?? 0);
    if (playing) return;
    this.#replay = setInterval(() => {
      const next = (this.#chosen ?? Infinity) + 1;
      if (next >= (this.timeline?.rows.length ?? 0) - 1) return this.#choose(Infinity);
      this.#chosen = next;
      this.#redraw();
    }, replayPace);
  }

  /** @param {Grant[]} grants */
  draw(grants) {
    const { task, timeline } = this;
    const following = this.#chosen === undefined;
    const asking = task?.status === "needs_input";
    const watchable = task?.desktop === "private" && (isLive(task.status) || asking) && following;
    const live = drawLive(watchable ? task.id : "", task?.status === "paused" || asking, this.#redraw);
    box("task").hidden = !task;
    if (!task || !timeline) return;

    setText(box("task-title"), oneLine(task.title));
    const facts = [task.model === "mcp" ? "MCP client" : (task.model ?? "Script"), task.desktop === "private" ? "Private desktop" : "Your desktop", whenText(task.created_at), countText(timeline.steps, "step")];
    setText(box("task-facts"), [...facts, ...(timeline.tokens ? [countText(timeline.tokens, "token")] : [])].join(" · "));
    for (const id of ["export-script", "export-page"]) button(id).hidden = isLive(task.status);
    offerDeletion(isLive(task.status) ? undefined : task);
    drawProgress(task, timeline);
    box("follow-up").hidden = !task.model || task.model === "mcp";
    message.placeholder = isLive(task.status) ? "Correct it as it works" : task.status === "needs_input" ? "Your answer" : "Send a follow-up";
    drawGrants(isLive(task.status) ? grants.filter((grant) => grant.task_id === task.id) : []);
    drawOutcome(this.#task ?? task, timeline);

    const selected = this.#chosen ?? timeline.latest();
    const row = timeline.rows[selected];
    scrubber.max = String(Math.max(0, timeline.rows.length - 1));
    scrubber.value = String(selected);
    scrubber.ariaValueText = row?.text.slice(0, 200) ?? "";
    setText(box("place"), `${selected + 1} / ${timeline.rows.length}`);
    setText(button("play"), this.#replay ? "Hold" : "Replay");
    button("latest").disabled = following;
    // At the end, the last words or the last step say more than the ending does.
    const captioned = following && row?.kind === "end" ? (timeline.rows.findLast((r) => r.kind === "step" || (r.kind === "reply" && r.text)) ?? row) : row;
    drawCaption(captioned, captioned ? textOf(captioned, timeline) : "Waiting for the desktop.");
    drawScreenshot(row, live);
    this.#list.draw(timeline, selected, following);
  }
}

/** @param {Grant[]} grants */
function drawGrants(grants) {
  syncList(box("grants"), grants, (grant) => grant.task_id + grant.scope, ({ task_id, scope }) => {
    const revoke = make("button", "quiet", "Revoke");
    revoke.ariaLabel = `Revoke leave to ${scopeText(scope)}`;
    revoke.dataset.scope = scope;
    onPress(revoke, () => request("DELETE", `grants/${task_id}/${encodeURIComponent(scope)}`));
    return make("li", "", `May ${oneLine(scopeText(scope))}`, revoke);
  });
}

/**
 * @param {Task} task
 * @param {TimelineModel} timeline
 */
function drawProgress({ row_count = 0 }, timeline) {
  box("row-progress").hidden = !row_count;
  Object.assign(part("row-bar", HTMLProgressElement), { max: row_count || 1, value: timeline.rowsDone });
  setText(box("row-text"), `${timeline.rowsDone} of ${countText(row_count, "row")}`);
}
