// The library of scripts. Its addresses are "#/scripts" and "#/scripts/VIEW/SUBJECT".

import { addPage } from "./pages.js";
import { openEditor, openImport } from "./script-editor.js";
import { openList } from "./script-list.js";
import { openScript } from "./script-read.js";
import { openRecording } from "./script-recording.js";
import { openTaskReview } from "./script-from-task.js";
import { openRun, openRunAgain } from "./script-run.js";
import { beginVisit } from "./script-views.js";

/** @type {Map<string, (subject: string, visit: AbortSignal) => unknown>} */
const views = new Map([
  ["read", openScript],
  ["edit", openEditor],
  ["import", openImport],
  ["run", openRun],
  ["again", openRunAgain],
  ["save", openTaskReview],
  ["recording", openRecording],
]);

addPage("scripts", {
  async open(path) {
    const [view = "", subject = ""] = path.split("/");
    const visit = beginVisit();
    try {
      await (views.get(view) ?? openList)(decodeURIComponent(subject), visit);
    } catch (error) {
      if (visit.aborted) return;
      await openList("", visit); // so that a script that is gone leaves no empty page
      throw error;
    }
  },
  close: () => void beginVisit(),
});
