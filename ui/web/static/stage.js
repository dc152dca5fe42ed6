// The picture of the screen, with the step's target marked on it.

import { box, part, showText } from "./dom.js";

const picture = part("picture", HTMLImageElement);
const marker = box("marker");
const absent = box("no-picture");

/** @type {string | undefined} The picture that could not be loaded. */
let missing;

picture.onerror = () => {
  missing = picture.getAttribute("src") ?? undefined;
  showMissing();
};

function showMissing() {
  picture.hidden = marker.hidden = true;
  showText(absent, "This screenshot is gone: the oldest are removed to save space.");
}

/**
 * @param {number} width
 * @param {number} height
 */
export function setShape(width, height) {
  box("screen").style.setProperty("--shape", String(width / height));
}

/**
 * @param {Row | undefined} row
 * @param {boolean} live whether the live view covers the picture
 */
export function drawStage(row, live) {
  const shot = row?.screenshot;
  const target = row?.step?.target;
  const source = shot && `/api/screenshots/${shot.id}`;
  picture.hidden = live || !shot;
  marker.hidden = !shot || !target || (live && row?.status !== "running");
  showText(absent, live || shot ? "" : "No screenshot yet.");
  if (!shot || !source) return;
  if (target) {
    marker.style.left = `${(100 * (target.x + 0.5 - shot.x)) / shot.width}%`;
    marker.style.top = `${(100 * (target.y + 0.5 - shot.y)) / shot.height}%`;
  }
  if (live) return;
  setShape(shot.width, shot.height);
  if (source === missing) showMissing();
  else if (picture.getAttribute("src") !== source) picture.src = source;
}
