// Starts the dashboard, once each page's script has added its page.

import { connect, onConnection, onEvent } from "./daemon.js";
import { box, showText } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import "./history.js";
import { startPages } from "./pages.js";
import { report } from "./problem.js";

const lost = "The connection to reins is lost, so this page may be out of date. To get back in, open reins from your applications or from its tray icon.";

onEvent(({ event }) => event.type === "log_failed" && report(event.text));
onConnection((connection) => {
  box("signed-out").hidden = connection !== "signed-out";
  box("content").hidden = connection === "signed-out";
  document.body.classList.toggle("offline", connection !== "connected");
  showText(box("offline"), connection === "lost" ? lost : "");
});

restoreDrafts();
startPages();
connect();
