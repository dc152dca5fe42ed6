// The list of tasks, with its search and paging.

import { refresher, request } from "./api.js";
import { onPress } from "./buttons.js";
import { onConnected, onEvent } from "./daemon.js";
import { box, button, make, part, showText, syncList } from "./dom.js";
import { onDraw, openTaskID, redraw } from "./pages.js";
import { oneLine } from "./visible.js";
import { countText, isLive, showStatus, whenText } from "./format.js";

const pageSize = 50;
const largestPage = 1000;
/** A task that has ended has new text, which a search may find. */
const mayAddTask = ["run_queued", "run_finished", "task_changed"];
const search = part("search", HTMLInputElement);

class History {
  /** @type {Task[]} */
  tasks = [];
  loaded = false;
  #more = false;
  /** How many tasks to list. A reload keeps as many as the person has asked for. */
  #wanted = pageSize;
  /** @type {Map<string, Status | "deleted">} What the stream has said since a load began: it is newer than the answer may be. */
  #heard = new Map();

  constructor() {
    search.oninput = () => {
      this.#wanted = pageSize;
      void this.reload();
    };
    onPress(button("older"), () => this.#showOlder());
  }

  reload = refresher(async () => {
    this.#heard.clear();
    const words = search.value;
    /** @type {Task[]} */
    const tasks = [];
    let more = true;
    while (more && tasks.length < this.#wanted) {
      const limit = Math.min(largestPage, this.#wanted - tasks.length);
      /** @type {Task[]} */
      const page = await request("GET", `tasks?${new URLSearchParams({ limit: String(limit), q: words, before: tasks.at(-1)?.id ?? "" })}`);
      tasks.push(...page);
      more = page.length === limit;
    }
    this.tasks = tasks.flatMap((task) => {
      const status = this.#heard.get(task.id) ?? task.status;
      return status === "deleted" ? [] : { ...task, status };
    });
    this.#more = more;
    this.loaded = true;
    redraw();
  });

  async #showOlder() {
    const shown = this.tasks.length;
    this.#wanted = shown + pageSize;
    await this.reload();
    await new Promise(requestAnimationFrame);
    const links = box("history").querySelectorAll("a");
    links[Math.min(shown, links.length - 1)]?.focus();
  }

  /** @param {LogEvent} event */
  receive({ type, task_id, status }) {
    const listed = this.tasks.find((task) => task.id === task_id);
    if (status) this.#heard.set(task_id, status);
    if (type === "task_deleted") {
      this.#heard.set(task_id, "deleted");
      this.tasks = this.tasks.filter((task) => task !== listed);
    } else if (listed) {
      listed.status = status ?? listed.status;
      // A run may leave changes to review, and a notice after it tells that they were kept or discarded.
      if (["run_finished", "notice", "task_changed"].includes(type) && !isLive(listed.status)) void this.reload();
    } else if (mayAddTask.includes(type)) {
      void this.reload();
    }
  }

  /** @param {string} openID */
  draw(openID) {
    const items = syncList(box("history"), this.tasks, (task) => task.id, (task) => {
      const link = make("a", "", make("span", "title", oneLine(task.title)), make("span", "pill"), make("time", "", whenText(task.created_at)), make("span", "to-review"));
      link.href = `#${task.id}`;
      return make("li", "", link);
    });
    this.tasks.forEach((task, i) => {
      const link = /** @type {HTMLElement} */ (items[i]?.firstElementChild);
      link.ariaCurrent = task.id === openID ? "page" : null;
      showStatus(/** @type {HTMLElement} */ (link.querySelector(".pill")), task.status);
      const waiting = isLive(task.status) ? 0 : task.waiting_changes;
      showText(/** @type {HTMLElement} */ (link.querySelector(".to-review")), waiting ? `${countText(waiting, "change")} to review` : "");
    });
    button("older").hidden = !this.#more;
    showText(box("no-tasks"), !this.loaded || this.tasks.length ? "" : search.value ? "No task matches." : "No tasks yet.");
  }
}

export const history = new History();

onEvent(({ event }) => history.receive(event));
onDraw(() => history.draw(openTaskID()));
onConnected(history.reload);
