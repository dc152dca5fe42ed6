// Screenshots. An <img> cannot send the session, so the page fetches them itself.

import { call, refresher } from "./api.js";

const mostKept = 100;

/** @type {Map<string, string>} Object URLs by screenshot, the least recently used first. */
const kept = new Map();

/**
 * Resolves to an address for an <img>, or to "" if the screenshot is gone.
 * @param {string} id
 */
export async function pictureURL(id) {
  let url = kept.get(id);
  if (url === undefined) {
    const response = await call(`screenshots/${id}`);
    if (response.status === 401) throw new Error("signed out");
    url = response.ok ? URL.createObjectURL(await response.blob()) : "";
  }
  kept.delete(id);
  kept.set(id, url);
  for (const [oldest, unused] of kept) {
    if (kept.size <= mostKept) break;
    URL.revokeObjectURL(unused);
    kept.delete(oldest);
  }
  return url;
}

/**
 * Has an image show a screenshot. Until it does, its data-shown differs from its data-screenshot.
 * @param {HTMLImageElement} image
 * @param {number} id
 */
export function showPicture(image, id) {
  image.dataset.screenshot = String(id);
  if (isPending(image)) void loadPictures();
}

/** @param {HTMLImageElement} image */
const isPending = (image) => image.dataset.screenshot !== image.dataset.shown;

/** Loads one at a time, and only what is still wanted, so that fast scrolling leaves no queue. */
const loadPictures = refresher(async () => {
  for (const image of [...document.images]) {
    const id = image.dataset.screenshot;
    if (id === undefined || !image.isConnected || !isPending(image)) continue;
    image.src = await pictureURL(id); // an empty one fires the image's error event
    image.dataset.shown = id;
  }
});
