// The credential. It is in the origin's storage, which no other port of this address can read.

const storageKey = "session";

const issued = document.querySelector('meta[name="session"]');
const fromLink = issued?.getAttribute("content");
if (fromLink) localStorage.setItem(storageKey, fromLink);
issued?.remove();
history.replaceState(null, "", `/${location.hash}`); // the link is spent

/** Read at each use, as a link that is opened in another tab signs this one in too. */
export const session = () => localStorage.getItem(storageKey) ?? "none";

/**
 * Resolves once the browser has another session.
 * @param {string} refused
 */
export async function sessionOtherThan(refused) {
  while (session() === refused) await new Promise((resolve) => addEventListener("storage", resolve, { once: true }));
}
