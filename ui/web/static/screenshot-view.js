// The picture of the screen, with the step's target marked on it.

import { box, part, showText } from "./dom.js";
import { sentence } from "./format.js";
import { isPending, showPicture } from "./pictures.js";

const picture = part("picture", HTMLImageElement);
const marker = box("marker");
const absent = box("no-picture");

/** @type {Parameters<typeof drawScreenshot>} */
let drawn = ["", undefined, false];
picture.onload = picture.onerror = () => drawScreenshot(...drawn);

/**
 * @param {number} width
 * @param {number} height
 */
export function setShape(width, height) {
  box("frame").style.setProperty("--shape", String(width / height));
}

/**
 * @param {string} taskID
 * @param {Row | undefined} row
 * @param {boolean} live whether the live view covers the picture
 */
export function drawScreenshot(taskID, row, live) {
  drawn = [taskID, row, live];
  const shot = row?.screenshot;
  const target = row?.step?.target;
  if (shot && !live) {
    setShape(shot.width, shot.height);
    showPicture(picture, taskID, shot.id);
  }
  const problem = shot && !live && !isPending(picture) ? picture.dataset.problem : "";
  // The last picture stays until the next has come, but not that of another task.
  picture.hidden = live || !shot || !picture.getAttribute("src") || !picture.dataset.shown?.includes(`/${taskID}/`);
  marker.hidden = !shot || !target || Boolean(problem) || (live && row?.status !== "running");
  if (problem) showText(absent, sentence(problem));
  else showText(absent, live || shot ? "" : "No screenshot.");
  if (shot && target) {
    marker.style.left = `${(100 * (target.x + 0.5 - shot.x)) / shot.width}%`;
    marker.style.top = `${(100 * (target.y + 0.5 - shot.y)) / shot.height}%`;
  }
}
