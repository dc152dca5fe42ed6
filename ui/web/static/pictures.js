// Screenshots. An <img> cannot send the session, so the page fetches them itself.

import { call, refresher } from "./api.js";

const mostKept = 100;

/** @type {Map<string, Loaded>} By path, the least recently used first. */
const kept = new Map();

/** @typedef {{url: string, problem: string}} Loaded an address for an <img>, or else why there is none */

/**
 * A screenshot's number counts in its task's log, which may be another machine's.
 * @param {string} taskID
 * @param {number} id
 */
export const picturePath = (taskID, id) => `tasks/${encodeURIComponent(taskID)}/screenshots/${id}`;

/**
 * @param {string} path
 * @returns {Promise<Loaded>}
 */
async function fetchPicture(path) {
  const response = await call(path);
  if (response.status === 401) throw new Error("signed out");
  if (response.ok) return { url: URL.createObjectURL(await response.blob()), problem: "" };
  const pruned = response.status === 404 || response.status === 410;
  return { url: "", problem: pruned ? "This screenshot is gone: the oldest are removed to save space." : (await response.json()).error };
}

/** @param {string} path */
export async function loadPicture(path) {
  const loaded = kept.get(path) ?? (await fetchPicture(path));
  kept.delete(path);
  if (loaded.url) kept.set(path, loaded); // a worker that is offline may come back
  for (const [oldest, unused] of kept) {
    if (kept.size <= mostKept) break;
    URL.revokeObjectURL(unused.url);
    kept.delete(oldest);
  }
  return loaded;
}

/**
 * Has an image show a screenshot. Until it does, its data-shown differs from its data-screenshot.
 * If it cannot, its data-problem says why.
 * @param {HTMLImageElement} image
 * @param {string} taskID
 * @param {number} id
 */
export function showPicture(image, taskID, id) {
  image.dataset.screenshot = picturePath(taskID, id);
  if (isPending(image)) void loadPictures();
}

/** @param {HTMLImageElement} image */
export const isPending = (image) => image.dataset.screenshot !== image.dataset.shown;

/** Loads one at a time, and only what is still wanted, so that fast scrolling leaves no queue. */
const loadPictures = refresher(async () => {
  for (const image of [...document.images]) {
    const path = image.dataset.screenshot;
    if (path === undefined || !image.isConnected || !isPending(image)) continue;
    const { url, problem } = await loadPicture(path);
    image.src = url; // an empty one fires the image's error event
    Object.assign(image.dataset, { shown: path, problem });
  }
});
