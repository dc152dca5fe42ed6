// The settings page's single values: the default model, Ollama's address, the ring and the budgets.

import { forPage } from "./advice.js";
import { onSubmit } from "./buttons.js";
import { model } from "./choices.js";
import { box, button, part, setText } from "./dom.js";
import { clearDraft, openDraft } from "./drafts.js";
import { countText } from "./format.js";
import { onProviders } from "./providers.js";
import { onSettingsDraw, Section } from "./settings-section.js";
import { changeConfig } from "./settings-state.js";

/** @param {Element} within */
const fieldsOf = (within) => /** @type {HTMLInputElement[]} */ ([...within.querySelectorAll("[data-setting]")]);

/**
 * A field's draft is about the value that it is to replace.
 * @param {HTMLInputElement} field
 * @returns {wire.ValueChange}
 */
const changeOf = ({ dataset, value }) => ({ name: dataset.setting ?? "", was: dataset.draft ?? "", value });

/**
 * Calls a setting by its label, where a message begins with its name in the file.
 * @param {string} message
 * @param {HTMLInputElement} field
 */
function withLabel(message, field) {
  const name = field.dataset.setting?.split(".").at(-1);
  return message.replace(new RegExp(`^(\\w+\\.)?${name}\\b`), field.labels?.[0]?.textContent?.trim() ?? "$&");
}

/** @param {HTMLElement} card */
async function saveChanged(card) {
  const changed = fieldsOf(card).filter((field) => field.value !== field.dataset.draft);
  if (!changed.length) return "Nothing was changed.";
  const values = changed.map(changeOf);
  await changeConfig({ values }).catch((error) => {
    throw new Error(changed.reduce(withLabel, error.message));
  });
  for (const field of changed) clearDraft(field, field.dataset.draft);
  // Or the task box would go on offering the model that it remembers.
  const newDefault = values.find(({ name }) => name === "model")?.value.trim();
  if (newDefault) model.choose(newDefault);
  return "Saved.";
}

for (const name of ["models", "limits"]) {
  const section = new Section(`settings-${name}`);
  onSubmit(button(`save-${name}`), () => section.save(() => saveChanged(box(`settings-${name}`))));
}

onSettingsDraw(({ values }) => {
  for (const field of fieldsOf(box("settings"))) {
    const value = values[field.dataset.setting ?? ""];
    if (value === undefined || value === field.dataset.draft) continue;
    if (field.dataset.draft !== undefined) clearDraft(field);
    openDraft(field, value, value);
  }
});

onProviders((offer) => {
  part("default-model", HTMLInputElement).placeholder = offer.configured ? "" : offer.default;
  const ollama = offer.providers.find(({ id }) => id === "ollama");
  setText(box("ollama-state"), forPage(ollama?.problem ?? `Ollama answers, and has ${countText(ollama?.models.length ?? 0, "model")}.`));
});
