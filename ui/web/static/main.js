// Wires the page's parts to the daemon's events and to the address bar.

import { refresher, request } from "./api.js";
import { drawApprovals } from "./approvals.js";
import { drawControls, drawHotkey } from "./bar.js";
import { Question } from "./buttons.js";
import { offerDesktops } from "./choices.js";
import { box, button, perFrame, showText } from "./dom.js";
import { follow } from "./events.js";
import { reloadFleet } from "./fleet.js";
import { History } from "./history.js";
import { reloadProviders } from "./home.js";
import { report } from "./problem.js";
import { TaskPage } from "./task.js";
import { isLive } from "./format.js";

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
});

/** @param {Approval[]} waiting */
function setApprovals(waiting) {
  approvals = waiting;
  // Not left to the next frame, as a hidden tab draws none. reins knows the dashboard's window by these last words.
  document.title = approvals.length ? "Waiting for you · reins dashboard" : "reins dashboard";
  redraw();
}

const history = new History(redraw);
const page = new TaskPage(redraw);

const reloadConsent = refresher(async () => {
  /** @type {[Approval[], Grant[]]} */
  const [waiting, held] = await Promise.all([request("GET", "approvals"), request("GET", "grants")]);
  grants = held;
  setApprovals(waiting);
});

const reloadStatus = refresher(async () => {
  /** @type {DaemonStatus} */
  const status = await request("GET", "status");
  drawHotkey(status);
  offerDesktops(status);
  inFleet = Boolean(status.fleet);
});

new Question(box("mcp-stopped")).onAnswer(button("resume-mcp"), () => request("POST", "mcp/resume", {}).then(reloadStatus));

/** @param {Numbered} numbered */
function receive(numbered) {
  const { event } = numbered;
  if (event.type === "log_failed") return report(event.text);
  if (event.type === "mcp_changed") return void reloadStatus();
  history.receive(event);
  if (event.type === "run_stopping") setApprovals(approvals.filter((approval) => approval.task_id !== event.task_id));
  if (consentEvents.includes(event.type)) void reloadConsent();
  if (event.task_id === openID()) {
    if (event.type === "task_deleted") location.hash = "";
    else page.timeline?.receive(numbered);
    if (event.type === "run_finished") void page.reload();
  }
  redraw();
}

/** @param {Connection} connection */
function onConnection(connection) {
  connected = connection === "connected";
  box("signed-out").hidden = connection !== "signed-out";
  document.body.classList.toggle("offline", !connected);
  showText(box("offline"), connection === "lost" ? "The connection to reins is lost, so this page may be out of date. To get back in, run reins, or open the dashboard from its tray icon." : "");
  page.timeline?.interrupt();
  if (connected) [history.reload, page.reload, reloadConsent, reloadStatus, reloadProviders].forEach((reload) => void reload());
  else drawHotkey(undefined);
}

addEventListener("hashchange", () => {
  page.open(openID());
  scrollTo(0, 0);
  if (!openID()) requestAnimationFrame(() => box("goal").focus());
});
setInterval(() => connected && !document.hidden && reloadStatus(), statusEvery);
setInterval(() => connected && !document.hidden && !openID() && reloadProviders(), statusEvery);
document.addEventListener("visibilitychange", () => connected && !document.hidden && reloadStatus());
// Other workers' events are in their own logs, and not in this stream.
setInterval(() => connected && inFleet && !document.hidden && Promise.all([reloadFleet(), reloadConsent()]), fleetEvery);
void history.reload(); // for the first paint; the stream's opening loads it again, so that nothing is missed
page.open(openID());
void follow(receive, onConnection);
