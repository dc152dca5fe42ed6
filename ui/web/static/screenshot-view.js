// The picture of the screen, with the step's target marked on it.

import { box, part, showText } from "./dom.js";
import { showPicture } from "./pictures.js";

const picture = part("picture", HTMLImageElement);
const marker = box("marker");
const absent = box("no-picture");

/** @type {Parameters<typeof drawScreenshot>} */
let drawn = [undefined, false];
picture.onload = picture.onerror = () => drawScreenshot(...drawn);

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
export function drawScreenshot(row, live) {
  drawn = [row, live];
  const shot = row?.screenshot;
  const target = row?.step?.target;
  if (shot && !live) {
    setShape(shot.width, shot.height);
    showPicture(picture, shot.id);
  }
  const gone = !live && picture.dataset.shown === String(shot?.id) && !picture.getAttribute("src");
  picture.hidden = live || !shot || !picture.getAttribute("src");
  marker.hidden = !shot || !target || gone || (live && row?.status !== "running");
  if (gone) showText(absent, "This screenshot is gone: the oldest are removed to save space.");
  else showText(absent, live || shot ? "" : "No screenshot yet.");
  if (shot && target) {
    marker.style.left = `${(100 * (target.x + 0.5 - shot.x)) / shot.width}%`;
    marker.style.top = `${(100 * (target.y + 0.5 - shot.y)) / shot.height}%`;
  }
}
