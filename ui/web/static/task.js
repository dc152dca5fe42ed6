// The page of one task.

import { forPage } from "./advice.js";
import { refresher, request } from "./api.js";
import { placeApprovals } from "./approvals.js";
import { signalWaiting } from "./attention.js";
import { onPress, onSubmit, Question } from "./buttons.js";
import { drawChanges } from "./changes.js";
import { offerDeletion } from "./delete.js";
import { box, button, part, showText } from "./dom.js";
import { clearDraft, openDraft } from "./drafts.js";
import { isLive } from "./format.js";
import { gesturesSent } from "./gestures.js";
import { drawLive, focusLive } from "./live.js";
import { drawOutcome } from "./outcome.js";
import { redraw } from "./pages.js";
import { Playback } from "./playback.js";
import { report } from "./problem.js";
import { scriptParts } from "./task-script.js";
import { drawHead } from "./task-head.js";
import { TimelineModel } from "./timeline-model.js";

const message = part("message", HTMLInputElement);

/** @param {Status | undefined} status */
const waitsForPerson = (status) => status === "paused" || status === "awaiting_approval" || status === "needs_input";

box("export-page").before(scriptParts.actions);
box("outcome").after(scriptParts.panel);

export class TaskPage {
  /** @type {TimelineModel | undefined} */
  timeline;
  /** @type {Task | undefined} */
  #task;
  /** Why another machine's task has no steps to show, or "". */
  #unreachable = "";
  #playback = new Playback();

  constructor() {
    const outcome = new Question(box("outcome"), () => `${this.timeline?.taskID} ${this.timeline?.run} ${this.timeline?.status}`);
    outcome.onAnswer(button("continue"), () => this.#followUp(this.#task?.model ? { text: "Continue." } : this.#task?.row_count ? {} : { step: "retry" }));
    for (const choice of ["retry", "skip"]) outcome.onAnswer(button(choice), () => this.#followUp(this.#task?.row_count ? { row: choice } : { step: choice }));
    onSubmit(button("send"), () => this.#followUp({ text: message.value }));
    onPress(button("take-over"), () => this.#takeOver());
  }

  /** The task as it stands now, once it has loaded. */
  get task() {
    return this.#task && this.timeline?.status ? { ...this.#task, status: this.timeline.status } : undefined;
  }

  /** @param {string} taskID empty for none */
  open(taskID) {
    this.timeline = taskID ? new TimelineModel(taskID) : undefined;
    this.#task = undefined;
    signalWaiting("open task", false);
    offerDeletion(undefined);
    openDraft(message, taskID);
    this.#playback.follow();
  }

  reload = refresher(async () => {
    const timeline = this.timeline;
    if (!timeline) return;
    try {
      /** @type {Promise<Task>} */
      const loading = request("GET", `tasks/${encodeURIComponent(timeline.taskID)}?brief`);
      const [task, failure] = await Promise.all([loading, timeline.catchUp().then(() => timeline.loadStopScreens()).then(() => "", (error) => String(error.message))]);
      if (timeline !== this.timeline) return;
      if (failure && !task.on) throw new Error(failure);
      // A worker may be out of reach or not have begun, and a run whose end the log could not take has no event for it.
      if (task.on || (task.reason === "log_failed" && isLive(timeline.status))) timeline.adopt(task);
      this.#task = task;
      signalWaiting("open task", task.status === "needs_input");
      this.#unreachable = failure;
    } catch (error) {
      if (timeline === this.timeline && !this.#task) report(error);
    }
    redraw();
  });

  /** @param {agent.FollowUp} followUp */
  async #followUp(followUp) {
    const { id = "", model } = this.#task ?? {};
    await gesturesSent();
    await (model ? request("POST", `tasks/${id}/messages`, followUp) : scriptParts.carryOn(id, followUp));
    if (followUp.text === message.value) clearDraft(message);
    this.#playback.follow();
    await this.reload(); // or the ending that was just answered could be offered again
  }

  async #takeOver() {
    if (!waitsForPerson(this.task?.status)) await request("POST", `tasks/${this.task?.id}/control`, { action: "pause" });
    this.#playback.follow();
    focusLive();
  }

  /** @param {Grant[]} grants */
  draw(grants) {
    const { task, timeline } = this;
    const live = this.#drawLive(task);
    placeApprovals(isLive(task?.status) ? box("side") : undefined);
    drawChanges(task);
    scriptParts.draw(task, timeline);
    box("task").hidden = !task;
    if (!task || !timeline) return;

    drawHead(task, timeline, grants);
    showText(box("task-notice"), forPage((isLive(task.status) && task.on && task.detail) || this.#unreachable)); // it may begin with a worker's name, whose case must stay
    drawOutcome(this.#task ?? task, timeline);
    box("follow-up").hidden = !task.model || task.model === "mcp";
    message.placeholder = isLive(task.status) ? "Correct it as it works" : task.status === "needs_input" ? "Your answer" : "Send a follow-up";
    this.#playback.draw(timeline, live);
  }

  /**
   * Returns whether the live view is showing.
   * @param {Task | undefined} task
   */
  #drawLive(task) {
    const waits = waitsForPerson(task?.status);
    const hasDesktop = task?.desktop === "private" && (isLive(task.status) || waits);
    const { following } = this.#playback;
    const showing = drawLive(hasDesktop && following ? task.id : "", waits);
    button("take-over").hidden = !hasDesktop || (following && (waits || !showing));
    return showing;
  }
}
