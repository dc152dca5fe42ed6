// The settings page's API keys.

import { forPage } from "./advice.js";
import { request } from "./api.js";
import { onSubmit } from "./buttons.js";
import { button, part, syncList } from "./dom.js";
import { sentence } from "./format.js";
import { saveKey } from "./keys.js";
import { onSettingsDraw, Section } from "./settings-section.js";
import { known, recheck } from "./settings-state.js";

const section = new Section("settings-keys");
const service = part("key-service", HTMLSelectElement);

onSubmit(button("save-new-key"), () => section.save(() => saveKey(service.value, part("new-key", HTMLInputElement)).finally(() => void recheck())));

/** @param {wire.KeyState} key */
const nameOf = (key) => (key.id === "chat" ? "Other model servers" : sentence(key.name));

/** @param {wire.KeyState} key */
function placeOf({ source, kept, variable }) {
  if (source === "keyring") return "In your keyring.";
  if (source === "file") return "In a file that only you can read.";
  return `From ${variable}, which reins was started with.${kept ? " It goes before the key that is saved here." : ""}`;
}

/**
 * @param {wire.Check | undefined} check
 * @returns {SettingsEntry["state"]}
 */
function stateOf(check) {
  if (!known.checks) return ["Checking", "queued"];
  if (!check) return ["Saved", "queued"]; // a check would be a paid search
  if (!check.problem) return ["Works", "completed"];
  return check.refused ? ["Refused", "failed"] : ["Not checked", "needs_input"];
}

/**
 * @param {wire.KeyState} key
 * @returns {SettingsEntry}
 */
function entryOf(key) {
  const name = nameOf(key);
  if (!key.source) return { name, detail: "No key" };
  const check = known.checks?.keys[key.id];
  const remove = () => section.confirmRemoval(`Remove the key for ${name}? reins cannot show it to you first.`, () => request("DELETE", `keys/${key.id}`).then(() => void recheck()));
  const detail = `${placeOf(key)} ${check?.problem ? `The last check: ${forPage(check.problem)}` : ""}`;
  return { name, version: String(key.kept), state: stateOf(check), detail, actions: key.kept ? { Remove: remove } : {} };
}

onSettingsDraw(({ keys }) => {
  syncList(service, keys, (key) => key.id, (key) => new Option(nameOf(key), key.id));
  section.list(keys.map(entryOf));
});
