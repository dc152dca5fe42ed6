// Which row of a task is shown: the latest, one that the person chose, or each in turn.

import { drawCaption } from "./caption.js";
import { box, button, part, setText } from "./dom.js";
import { isLive } from "./format.js";
import { redraw } from "./pages.js";
import { drawScreenshot } from "./screenshot-view.js";
import { TimelineView } from "./timeline.js";

/** @import { TimelineModel } from "./timeline-model.js" */

const replayPace = 700;
const scrubber = part("scrubber", HTMLInputElement);

export class Playback {
  /** @type {number | undefined} The chosen row; none follows the latest. */
  #chosen;
  #last = 0;
  #replay = 0;
  #list = new TimelineView((index) => this.#choose(index));

  constructor() {
    scrubber.oninput = () => this.#choose(scrubber.valueAsNumber);
    button("latest").onclick = () => this.follow();
    button("play").onclick = () => this.#toggleReplay();
  }

  get following() {
    return this.#chosen === undefined;
  }

  follow() {
    this.#choose(Infinity);
  }

  /** @param {number} index */
  #choose(index) {
    clearInterval(this.#replay);
    this.#replay = 0;
    this.#chosen = index >= this.#last ? undefined : Math.max(0, index);
    redraw();
  }

  #toggleReplay() {
    const playing = this.#replay !== 0;
    this.#choose(this.#chosen ?? 0);
    if (playing) return;
    this.#replay = setInterval(() => {
      const next = (this.#chosen ?? Infinity) + 1;
      if (next >= this.#last) return this.follow();
      this.#chosen = next;
      redraw();
    }, replayPace);
  }

  /**
   * @param {TimelineModel} timeline
   * @param {boolean} live whether the live view covers the picture
   */
  draw(timeline, live) {
    const { rows } = timeline;
    const selected = this.#chosen ?? timeline.latest();
    const row = rows[selected];
    this.#last = Math.max(0, rows.length - 1);
    scrubber.max = String(this.#last);
    scrubber.value = String(selected);
    scrubber.ariaValueText = row?.text.slice(0, 200) ?? "";
    setText(box("place"), `${selected + 1} / ${rows.length}`);
    setText(button("play"), this.#replay ? "Hold" : "Replay");
    button("latest").disabled = this.following;
    // The ending and the answer have their own places, so at the end the caption has what came before them.
    const cameBefore = () => rows.findLast(({ kind, text }) => kind === "step" || (kind === "reply" && text && text !== timeline.answer));
    drawCaption(this.following && row?.kind === "end" ? (cameBefore() ?? row) : row, timeline);
    box("frame").hidden = !live && !isLive(timeline.status) && !rows.at(-1)?.screenshot; // it never had a desktop
    drawScreenshot(timeline.taskID, row, live);
    this.#list.draw(timeline, selected, this.following);
  }
}
