// The settings as the daemon last gave them, and the way to change them.

import { refresher, request } from "./api.js";
import { reloadStatus } from "./daemon.js";
import { redraw } from "./pages.js";
import { reloadProviders } from "./providers.js";

/** @type {{settings?: wire.Settings, checks?: wire.Checks}} Each is absent until it has loaded. */
export const known = {};

export const reloadSettings = refresher(async () => {
  known.settings = await request("GET", "settings");
  redraw();
});

let latestCheck = 0;

/** Asks the services again. One may take seconds to answer, so an earlier check is not waited for. */
export async function recheck() {
  const own = ++latestCheck;
  known.checks = undefined;
  redraw();
  /** @type {wire.Checks | undefined} */
  const checks = await request("GET", "settings/checks").catch(() => undefined); // the stream reports a lost connection
  if (own === latestCheck) known.checks = checks;
  redraw();
}

export const reloadAll = () => Promise.all([reloadSettings(), reloadStatus(), reloadProviders()]);

/** @param {wire.SettingsChange} change */
export const changeConfig = (change) => request("POST", "settings", change);
