// The requests that wait for the person, and what running tasks may do.

import { refresher, request } from "./api.js";
import { drawApprovals } from "./approvals.js";
import { signalWaiting } from "./attention.js";
import { onConnected, onEvent } from "./daemon.js";
import { onDraw, redraw } from "./pages.js";

const consentEvents = ["run_queued", "approval_requested", "approval_answered", "grant_revoked", "run_stopping", "run_finished", "task_changed"];

/** @type {Approval[]} */
let approvals = [];
/** @type {Grant[]} */
export let grants = [];

/** @param {Approval[]} waiting */
function setApprovals(waiting) {
  approvals = waiting;
  signalWaiting("approval", approvals.length > 0);
  redraw();
}

export const reloadConsent = refresher(async () => {
  /** @type {[Approval[], Grant[]]} */
  const [waiting, held] = await Promise.all([request("GET", "approvals"), request("GET", "grants")]);
  grants = held;
  setApprovals(waiting);
});

onConnected(reloadConsent);
onEvent(({ event }) => {
  if (event.type === "run_stopping") setApprovals(approvals.filter((approval) => approval.task_id !== event.task_id));
  if (consentEvents.includes(event.type)) void reloadConsent();
});
onDraw(() => drawApprovals(approvals));
