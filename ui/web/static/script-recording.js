// Recording a script. The tray and the command line can start and finish the same recording, so this follows the daemon's state.

import { forPage } from "./advice.js";
import { request } from "./api.js";
import { onPress, Question } from "./buttons.js";
import { onEvent, poll } from "./daemon.js";
import { box, button, part, setText, showText } from "./dom.js";
import { countText, sentence } from "./format.js";
import { showReview } from "./script-review.js";
import { showView } from "./script-views.js";

const countEvery = 1000;
const confirmation = part("recording-confirm", HTMLDialogElement);

let visit = AbortSignal.abort();
/** The private desktop's task, or "" for the person's desktop. */
let taskID = "";
/** The recording whose review shows. It is drawn once, so that the person's choices stay. */
let reviewed = "";
/** Whether this visit has seen a recording under way. Why an older one ended is no news. */
let watched = false;
let loads = 0;

/** @param {record.Status} status */
function review({ id = "", warnings = [], typed = [], started }) {
  if (reviewed === id) return;
  reviewed = id;
  return showReview({
    heading: "Review the recording",
    name: `Recording of ${new Date(started ?? Date.now()).toLocaleString("en-GB", { day: "numeric", month: "long", hour: "2-digit", minute: "2-digit" }).replace(":", ".")}`,
    warnings,
    typed,
    makesSecrets: true,
    write: async (choices) => /** @type {wire.RecordedScript} */ (await request("POST", "recording/script", choices)).script,
    discard: () => confirmation.show(),
    saved: () => request("DELETE", "recording"),
  });
}

/** @param {record.Status} status */
function explanation({ state, attached }) {
  if (state === "recording") return "Do the chore now, in its own windows, then come back and choose Finish. What you do on this page is left out.";
  if (state === "review" && attached) return "This recording was started in a terminal, and is reviewed and saved there.";
  return "reins notes what you click and type until you choose Finish. Passwords are not kept, and you review all that you typed before anything is saved.";
}

/** @param {record.Status} status */
function draw(status) {
  const { state, attached, actions = 0, problem, reason } = status;
  if (state === "review" && !attached) return review(status);
  const recording = state === "recording";
  reviewed = "";
  watched ||= recording;
  setText(box("recording-title"), recording ? "Recording" : "Record a script");
  setText(box("recording-text"), explanation(status));
  showText(box("recording-count"), recording ? `${countText(actions, "action")} so far.` : "");
  const obstacle = taskID || recording ? "" : problem;
  showText(box("recording-problem"), sentence(forPage(obstacle ?? "") || (watched && state === "ended" && reason ? `the recording was not kept: ${reason}.` : "")));
  Object.assign(button("recording-start"), { hidden: recording || state === "review", disabled: Boolean(obstacle) });
  button("recording-finish").hidden = button("recording-cancel").hidden = !recording;
  if (!recording) confirmation.close();
  showView(box("script-recording"));
}

async function reload() {
  if (visit.aborted) return;
  const mine = ++loads;
  /** @type {record.Status} */
  const status = await request("GET", "recording");
  if (mine === loads && !visit.aborted) await draw(status);
}

/**
 * @param {string} subject
 * @param {AbortSignal} signal
 */
export function openRecording(subject, signal) {
  [taskID, visit, reviewed, watched] = [subject, signal, "", false];
  visit.onabort = () => confirmation.close();
  return reload();
}

onPress(button("recording-start"), async () => {
  await request("POST", "recording", { task: taskID });
  // A private desktop is worked on its task's page, which has the way back here.
  if (taskID) return void (location.hash = taskID);
  await reload();
  box("recording-title").focus();
});
onPress(button("recording-finish"), async () => {
  await request("POST", "recording/finish", {});
  await reload();
  box("review-title").focus();
});
onPress(button("recording-cancel"), () => confirmation.show());
button("recording-keep").onclick = () => confirmation.close();
confirmation.addEventListener("keydown", (event) => event.key === "Escape" && confirmation.close());
new Question(confirmation).onAnswer(button("recording-really-discard"), async () => {
  await request("DELETE", "recording");
  location.replace("#/scripts");
});

// The stream reports a lost connection.
const refresh = () => reload().catch(() => {});
onEvent(({ event }) => event.type === "recording_changed" && refresh());
poll(countEvery, () => !reviewed && refresh());
