// Saving an API key, and saying where one is.

import { request } from "./api.js";

/** @type {Record<config.KeySource, string>} */
export const keyPlaces = {
  keyring: "The key is in your keyring.",
  file: "There is no keyring here, so the key is in a file that only you can read.",
  environment: "reins was started with a key in its environment, and uses that one.",
  "": "",
};

/**
 * Saves the key in a field, and empties the field.
 * @param {string} provider
 * @param {HTMLInputElement} field
 * @returns {Promise<string>} what became of it
 */
export async function saveKey(provider, field) {
  /** @type {wire.KeyKept} */
  const kept = await request("POST", "keys", { provider, key: field.value });
  field.value = "";
  const verdict = kept.unchecked ? `The key is saved, but could not be checked: ${kept.unchecked}.` : "The key works.";
  return `${verdict} ${keyPlaces[kept.in_use]}`;
}
