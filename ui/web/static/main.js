// Wires the page's parts to the daemon's events and to the address bar.

import { follow, refresher, report, request } from "./api.js";
import { drawApprovals } from "./approvals.js";
import { drawControls, drawHotkey } from "./bar.js";
import { box, perFrame, showText } from "./dom.js";
import { reloadFleet } from "./fleet.js";
import { History } from "./history.js";
import { drawDesktops, reloadProviders } from "./home.js";
import { TaskPage } from "./task.js";
import { isLive } from "./words.js";

const statusEvery = 5000;
const fleetEvery = 300;
const consentEvents = ["run_queued", "approval_requested", "approval_answered", "grant_revoked", "run_stopping", "run_finished"];

/** @type {Approval[]} */
let approvals = [];
/** @type {Grant[]} */
let grants = [];
let connected = false;
let inFleet = false;

const openID = () => location.hash.slice(1);

const redraw = perFrame(() => {
  const live = history.tasks.filter((task) => isLive(task.status));
  box("home").hidden = openID() !== "";
  page.draw(grants);
  drawControls(openID() ? page.task : (live.findLast((task) => task.status !== "queued") ?? live.at(-1)));
  drawApprovals(approvals);
  history.draw(openID());
  document.title = approvals.length ? "Waiting for you · reins dashboard" : "reins dashboard";
});

const history = new History(redraw);
const page = new TaskPage(redraw);

const reloadConsent = refresher(async () => {
  [approvals, grants] = await Promise.all([request("GET", "approvals"), request("GET", "grants")]);
  redraw();
});

const reloadStatus = refresher(async () => {
  /** @type {DaemonStatus} */
  const status = await request("GET", "status");
  drawHotkey(status);
  drawDesktops(status);
  inFleet = Boolean(status.fleet);
});

/** @param {Numbered} numbered */
function hear(numbered) {
  const { event } = numbered;
  if (event.type === "log_failed") return report(event.text);
  if (event.type === "mcp_changed") return void reloadStatus();
  history.hear(event);
  if (event.type === "run_stopping") approvals = approvals.filter((approval) => approval.task_id !== event.task_id);
  if (consentEvents.includes(event.type)) void reloadConsent();
  if (event.task_id === openID()) {
    if (event.type === "task_deleted") location.hash = "";
    else page.story?.hear(numbered);
  }
  redraw();
}

/** @param {boolean} now */
function onConnection(now) {
  connected = now;
  document.body.classList.toggle("offline", !connected);
  showText(box("offline"), connected ? "" : "The connection to reins is lost, so this page may be out of date. If reins was restarted, open the dashboard from its tray icon.");
  page.story?.interrupt();
  if (connected) [history.reload, page.reload, reloadConsent, reloadStatus, reloadProviders].forEach((reload) => void reload());
  else drawHotkey(undefined);
}

addEventListener("hashchange", () => {
  page.open(openID());
  scrollTo(0, 0);
  if (!openID()) requestAnimationFrame(() => box("goal").focus());
});
setInterval(() => connected && !document.hidden && reloadStatus(), statusEvery);
// Other workers' events are in their own logs, and not in this stream.
setInterval(() => connected && inFleet && !document.hidden && Promise.all([reloadFleet(), reloadConsent()]), fleetEvery);
void history.reload(); // for the first paint; the stream's opening loads it again, so that nothing is missed
page.open(openID());
follow(hear, onConnection);
