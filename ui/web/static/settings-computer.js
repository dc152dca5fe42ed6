// The settings page's profiles, start at login, and what the doctor finds.

import { forPage } from "./advice.js";
import { refresher, request } from "./api.js";
import { onPress } from "./buttons.js";
import { button, part } from "./dom.js";
import { sentence } from "./format.js";
import { onSettingsDraw, Section } from "./settings-section.js";

const profiles = new Section("settings-profiles");
const login = new Section("settings-login");
const doctor = new Section("settings-doctor");
const atLogin = part("start-at-login", HTMLInputElement);

// The box shows what is so, and changes only once the daemon has said that it has.
atLogin.addEventListener("click", (event) => {
  const on = atLogin.checked;
  event.preventDefault();
  void login.save(() => request("POST", "autostart", { on }).then(() => (on ? "reins starts at your next login." : "reins no longer starts by itself.")));
});

/** @param {string} name */
function profileEntry(name) {
  const remove = () => profiles.confirmRemoval(`Remove the profile ${name}? Its logins go with it, for good.`, () => request("DELETE", `profiles/${encodeURIComponent(name)}`));
  return { name, actions: { Remove: remove } };
}

onSettingsDraw((settings) => {
  profiles.list(settings.profiles.map(profileEntry));
  atLogin.checked = settings.start_at_login;
});

/** @type {Record<string, SettingsEntry["state"]>} */
const levels = { ok: ["Works", "completed"], warn: ["Lacking", "needs_input"], fail: ["Broken", "failed"] };

/** @param {"GET" | "POST"} method POST also fixes what it can */
async function loadFindings(method) {
  /** @type {wire.Finding[]} */
  const findings = await request(method, "doctor");
  doctor.list(findings.map(({ subject, level, text }, i) => ({ name: sentence(subject), version: String(i), state: levels[level], detail: forPage(text) })));
  button("fix").hidden = !findings.some(({ text }) => text.includes("doctor --fix"));
  return "Checked just now.";
}

export const examine = refresher(async () => void (await loadFindings("GET")));

onPress(button("examine"), () => doctor.save(() => loadFindings("GET")));
onPress(button("fix"), () => doctor.save(() => loadFindings("POST")));
