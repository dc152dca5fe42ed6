// Saving a task as a script.

import { call, request } from "./api.js";
import { showReview } from "./script-review.js";

/** A longer title is a goal, and no name. */
const longestName = 60;

/**
 * @param {store.TaskDetail} task
 * @returns {record.Typed[]}
 */
function typedIn({ steps }) {
  const typing = steps.filter(({ tool, status }) => ["type", "fill", "browser"].includes(tool) && status === "ok");
  const texts = typing.map(({ n, args }) => ({ n, where: `Step ${n} of the task`, text: /** @type {{text?: string}} */ (args)?.text ?? "" }));
  return texts.filter(({ text }) => text.trim()).map((typed) => ({ ...typed, secret: typed.text.trim() === "[secret]", unsure: false }));
}

/**
 * @param {string} taskID
 * @param {AbortSignal} visit
 */
export async function openTaskReview(taskID, visit) {
  const path = `tasks/${encodeURIComponent(taskID)}`;
  /** @type {Task} */
  const task = await request("GET", `${path}?brief`);
  // A table's values are in no script.
  const typed = task.row_count ? [] : typedIn(await request("GET", path));
  visit.throwIfAborted();
  await showReview({
    heading: "Save a task as a script",
    name: [...task.title].slice(0, longestName).join(""),
    warnings: [],
    typed,
    makesSecrets: false,
    async write({ params }) {
      const query = new URLSearchParams(Object.entries(params).map(([name, value]) => ["param", `${name}=${value}`]));
      const response = await call(`${path}/export?${query}`);
      if (!response.ok) throw new Error((await response.json()).error);
      return response.text();
    },
    discard: () => (location.hash = taskID),
  });
}
