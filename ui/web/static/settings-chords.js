// The settings page's stop chords.

import { forPage } from "./advice.js";
import { onSubmit } from "./buttons.js";
import { daemon } from "./daemon.js";
import { button, part } from "./dom.js";
import { clearDraft } from "./drafts.js";
import { sentence } from "./format.js";
import { onSettingsDraw, Section } from "./settings-section.js";
import { changeConfig, known } from "./settings-state.js";

const section = new Section("settings-chords");
const field = part("new-chord", HTMLInputElement);

/** @param {(written: string[]) => string[]} change gives the new list */
function saveChords(change) {
  const was = known.settings?.values.hotkeys ?? "";
  return changeConfig({ values: [{ name: "hotkeys", was, value: change(was.split("\n")).join("\n") }] });
}

onSubmit(button("add-chord"), () => section.save(async () => {
  await saveChords((written) => [...written, field.value.trim()]);
  clearDraft(field);
  return "Saved.";
}));

/**
 * @param {string} name
 * @returns {SettingsEntry}
 */
function entryOf(name) {
  const chord = daemon.status?.chords.find((candidate) => candidate.name === name);
  const without = (/** @type {string[]} */ written) => written.filter((_, i) => known.settings?.chords[i] !== name);
  const actions = { Remove: () => section.save(() => saveChords(without).then(() => "Removed.")) };
  if (!chord) return { name, actions, state: ["Not armed", "needs_input"], detail: "It is new in the file, and is armed when reins next starts or a chord is saved here." };
  if (!chord.armed) return { name, actions, state: ["Not armed", "failed"], detail: sentence(forPage(chord.problem ?? "")) };
  return { name, actions, state: ["Armed", "completed"], detail: chord.owned ? "Another program acts on it too." : "" };
}

onSettingsDraw(({ chords }) => {
  const leftOver = (daemon.status?.chords ?? []).filter(({ name, armed }) => armed && !chords.includes(name));
  section.list([...chords.map(entryOf), ...leftOver.map(({ name }) => ({ name, version: "removed", detail: "Removed, but it still stops everything until reins next starts." }))]);
});
