// The cards that ask the person to allow an action.

import { request } from "./api.js";
import { Question } from "./buttons.js";
import { box, make, syncList } from "./dom.js";
import { gesturesSent } from "./gestures.js";
import { loadPicture, picturePath } from "./pictures.js";
import { oneLine, showAction } from "./visible.js";
import { scopesText } from "./format.js";

/** @type {[Decision, string, string][]} */
const answers = [
  ["once", "Allow once", "primary"],
  ["task", "Allow for this task", ""],
  ["deny", "Deny", "stop"],
];

/**
 * No button takes the focus: a key meant for something else must not answer.
 * @param {Approval[]} approvals
 */
export function drawApprovals(approvals) {
  const list = box("approvals");
  const first = list.firstElementChild;
  syncList(list, approvals, (approval) => approval.id, createCard);
  // A long card is read from its beginning, wherever the last one was left.
  if (list.firstElementChild !== first) list.firstElementChild?.scrollIntoView({ block: "start" });
}

/**
 * @param {Approval} approval
 * @param {Decision} decision
 */
const offers = (approval, decision) => decision !== "task" || approval.scope !== "safety";

/**
 * Puts the cards beside a live task's screen, which they would otherwise push out of view, or else above the page.
 * @param {HTMLElement | undefined} beside
 */
export function placeApprovals(beside) {
  const parent = beside ?? box("content");
  if (box("approvals").parentElement !== parent) parent?.prepend(box("approvals"));
}

/** @param {Approval} approval */
function placeText({ app, window, desktop, worker }) {
  const place = [app, window && `“${window}”`].filter(Boolean).join(", ");
  const whose = desktop === "private" ? "its private" : worker ? "the" : "your";
  return oneLine(`${place ? `In ${place}, on` : "On"} ${whose} desktop${worker ? ` of ${worker}` : ""}.`);
}

/** @param {Approval} approval */
function createCard(approval) {
  const card = make("article", "card approval");
  const question = new Question(card);
  const buttons = answers.filter(([decision]) => offers(approval, decision)).map(([decision, label, style]) => {
    const answer = make("button", style, label);
    answer.dataset.decision = decision;
    question.onAnswer(answer, () => gesturesSent().then(() => request("POST", `approvals/${approval.id}`, { decision })));
    return answer;
  });
  const task = Object.assign(make("a", "", oneLine(approval.task)), { href: `#${approval.task_id}` });
  const [action, size] = [make("p", "action"), make("p", "hint")];
  showAction(action, size, approval.action);
  const afterStop = approval.after_stop ? "It comes after a stop of everything, so it has to ask again. " : "";
  const words = make(
    "div",
    "",
    make("h2", "", "“", task, `” asks to ${oneLine(scopesText(approval))}`),
    make("p", "hint", afterStop, approval.warning),
    action,
    make("p", "", placeText(approval)),
    make("p", "hint", approval.reason ? `The reason given: ${oneLine(approval.reason)}` : ""),
    // The answers stay in view while a long action scrolls, so they come with how much there is to read.
    make("div", "answers", size, make("div", "buttons", ...buttons)),
  );
  card.append(words, ...(approval.picture ? [createPicture(approval.task_id, approval.picture)] : []));
  return card;
}

/**
 * @param {string} taskID
 * @param {hitl.Picture} picture
 */
function createPicture(taskID, { screenshot, screen_width, area: [x, y, width, height], target }) {
  const canvas = Object.assign(make("canvas", ""), { width, height, role: "img", ariaLabel: "What the action is aimed at" });
  const image = new Image();
  image.onload = () => {
    const pen = canvas.getContext("2d");
    if (!pen) return;
    const scale = screen_width / image.naturalWidth;
    pen.drawImage(image, -x, -y, image.naturalWidth * scale, image.naturalHeight * scale);
    if (!target) return;
    pen.arc(target[0] - x, target[1] - y, 21, 0, 2 * Math.PI);
    for (const stroke of [{ strokeStyle: "#fff", lineWidth: 10 }, { strokeStyle: "#ff3d00", lineWidth: 6 }]) Object.assign(pen, stroke).stroke();
  };
  loadPicture(picturePath(taskID, screenshot)).then(
    ({ url, problem }) => (url ? (image.src = url) : canvas.replaceWith(make("p", "hint", `There is no picture: ${problem}`))),
    () => canvas.remove(),
  );
  return canvas;
}
