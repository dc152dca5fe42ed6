// The cards that ask the person to allow an action.

import { attempt, request } from "./api.js";
import { box, make, syncList } from "./dom.js";
import { scopesText } from "./words.js";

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
  const wasEmpty = !list.firstChild;
  syncList(list, approvals, (approval) => approval.id, createCard);
  if (wasEmpty) list.firstElementChild?.scrollIntoView({ block: "nearest" });
}

/** @param {Approval} approval */
function createCard(approval) {
  const buttons = answers.filter(([decision]) => !(decision === "task" && approval.scope === "safety") && !(decision === "once" && approval.whole)).map(([decision, label, style]) => {
    const answer = make("button", style, label);
    answer.dataset.decision = decision;
    answer.onclick = () => attempt(() => request("POST", `approvals/${approval.id}`, { decision }));
    return answer;
  });
  const place = [approval.app, approval.window && `“${approval.window}”`].filter(Boolean).join(", ");
  const task = Object.assign(make("a", "", approval.task), { href: approval.worker ? "#" : `#${approval.task_id}` });
  const words = make(
    "div",
    "",
    make("h2", "", "“", task, `” asks to ${scopesText(approval)}`),
    make("p", "action", approval.action),
    make("p", "", `${place ? `In ${place}, on` : "On"} ${approval.desktop === "private" ? "its private" : approval.worker ? "the" : "your"} desktop${approval.worker ? ` of ${approval.worker}` : ""}.`),
    make("p", "hint", approval.after_stop ? "It began right after a stop, so it has to ask again. " : "", approval.warning, approval.reason ? ` The reason given: ${approval.reason}` : ""),
    make("div", "buttons", ...buttons),
  );
  return make("article", "card approval", words, ...(approval.picture ? [createPicture(approval.picture)] : []));
}

/** @param {NonNullable<Approval["picture"]>} picture */
function createPicture({ screenshot, screen_width, area: [x, y, width, height], target }) {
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
  image.src = `/api/screenshots/${screenshot}`;
  return canvas;
}
