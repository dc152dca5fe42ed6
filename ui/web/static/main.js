// Starts the dashboard: first the history, then the pages, then the connection.

import { sleep } from "./api.js";
import { connect, onConnection, onEvent } from "./daemon.js";
import { box, part, showText } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { history } from "./history.js";
import { startPages } from "./pages.js";
import { report } from "./problem.js";

const historyHeadStart = 100;
const lost = "The connection to reins is lost, so this page may be out of date. To get back in, open reins from your applications or from its tray icon.";

onEvent(({ event }) => event.type === "log_failed" && report(event.text));
onConnection((connection) => {
  box("signed-out").hidden = connection !== "signed-out";
  box("content").hidden = connection === "signed-out";
  document.body.classList.toggle("offline", connection !== "connected");
  showText(box("offline"), connection === "lost" ? lost : "");
});

/** Runs each page's script, in the order of their names. */
async function loadPages() {
  const links = part("later-modules", HTMLTemplateElement).content;
  const scripts = [...links.querySelectorAll("link")].map((link) => link.getAttribute("href") ?? "").filter((address) => address.endsWith("-page.js"));
  document.head.append(links);
  for (const address of scripts) await import(address);
}

// The pages' many files would hold up the history. They wait only briefly for it, as Stop is among them.
await Promise.race([history.reload(), sleep(historyHeadStart)]);
await loadPages();
restoreDrafts();
startPages();
connect();
