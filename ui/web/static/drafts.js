// Keeps what was typed into a field with a data-draft attribute over a reload of its tab.
// A field that may be given a secret must not have the attribute.

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/** @param {Field} field */
const keyOf = (field) => `draft.${field.id}.${field.dataset.draft}`;

/**
 * Fills a field with its draft.
 * @param {Field} field
 * @param {string} subject tells apart the drafts of a field that serves many things, as a task's ID does
 * @param {string} [fallback] the value if there is no draft
 */
export function openDraft(field, subject, fallback = "") {
  field.dataset.draft = subject;
  field.value = sessionStorage.getItem(keyOf(field)) ?? fallback;
}

/**
 * Forgets a draft that has been sent or saved.
 * @param {Field} field
 * @param {string} [value] what the field is to hold now
 */
export function clearDraft(field, value = "") {
  sessionStorage.removeItem(keyOf(field));
  field.value = value;
}

export function restoreDrafts() {
  for (const field of /** @type {NodeListOf<Field>} */ (document.querySelectorAll('[data-draft=""]'))) openDraft(field, "");
}

addEventListener("input", ({ target }) => {
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (!isField || target.dataset.draft === undefined || target.type === "password") return;
  // An address can hold a password or a key.
  if (target.inputMode === "url" && /[@?]/.test(target.value)) return sessionStorage.removeItem(keyOf(target));
  try {
    sessionStorage.setItem(keyOf(target), target.value);
  } catch {
    sessionStorage.removeItem(keyOf(target)); // too large to keep, and an older draft must not come back in its place
  }
});
