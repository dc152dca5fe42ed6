// The list of tasks, with its search and paging.

import { refresher, request } from "./api.js";
import { onPress } from "./buttons.js";
import { onConnected, onEvent } from "./daemon.js";
import { box, button, make, part, showText, syncList } from "./dom.js";
import { onDraw, openTaskID, redraw } from "./pages.js";
import { oneLine } from "./visible.js";
import { showStatus, whenText } from "./format.js";

const pageSize = 50;
const search = part("search", HTMLInputElement);

class History {
  /** @type {Task[]} */
  tasks = [];
  loaded = false;
  #more = false;
  /** @type {Map<string, Status>} What the stream has said since a load began: it is newer than the answer may be. */
  #heard = new Map();

  constructor() {
    search.oninput = this.reload;
    onPress(button("older"), () => this.#load(this.tasks));
  }

  reload = refresher(() => {
    this.#heard.clear();
    return this.#load([]);
  });

  /** @param {Task[]} before the tasks to keep */
  async #load(before) {
    const query = new URLSearchParams({ limit: String(pageSize), q: search.value, before: before.at(-1)?.id ?? "" });
    /** @type {Task[]} */
    const page = await request("GET", `tasks?${query}`);
    if (before.length && before !== this.tasks) return;
    this.tasks = [...before, ...page.map((task) => ({ ...task, status: this.#heard.get(task.id) ?? task.status }))];
    this.#more = page.length === pageSize;
    this.loaded = true;
    redraw();
  }

  /** @param {LogEvent} event */
  receive({ type, task_id, status }) {
    const listed = this.tasks.find((task) => task.id === task_id);
    if (status) this.#heard.set(task_id, status);
    if (type === "task_deleted") this.tasks = this.tasks.filter((task) => task !== listed);
    else if (listed) listed.status = status ?? listed.status;
    else if (type === "run_queued") void this.reload();
  }

  /** @param {string} openID */
  draw(openID) {
    const items = syncList(box("history"), this.tasks, (task) => task.id, (task) => {
      const link = make("a", "", make("span", "title", oneLine(task.title)), make("span", "pill"), make("time", "", whenText(task.created_at)));
      link.href = `#${task.id}`;
      return make("li", "", link);
    });
    this.tasks.forEach((task, i) => {
      const link = /** @type {HTMLElement} */ (items[i]?.firstElementChild);
      link.ariaCurrent = task.id === openID ? "page" : null;
      showStatus(/** @type {HTMLElement} */ (link.querySelector(".pill")), task.status);
    });
    button("older").hidden = !this.#more;
    showText(box("no-tasks"), !this.loaded || this.tasks.length ? "" : search.value ? "No task matches." : "No tasks yet.");
  }
}

export const history = new History();

onEvent(({ event }) => history.receive(event));
onDraw(() => history.draw(openTaskID()));
onConnected(history.reload);
void history.reload(); // for the first paint, which need not wait for the stream
