// Requests to the daemon.
//
// A browser allows all pages of an origin six connections for requests with credentials, and six
// for those without. Ours are sent without, as the session is a header and no cookie. That leaves
// the first six free for Stop and Pause, however many other requests hang.

import { session } from "./session.js";

/**
 * Resolves to any answer, even a refusal.
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} [options]
 */
export function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${session()}`, "Content-Type": "application/json", ...options.headers };
  return fetch(`/api/${path}`, { credentials: "omit", cache: "no-store", ...options, headers }).catch(() => {
    throw new Error("reins does not answer.");
  });
}

/** @param {Response} response */
async function accepted(response) {
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function request(method, path, body) {
  const response = await call(path, { method, body: JSON.stringify(body) }).then(accepted);
  return response.json();
}

/**
 * Sends a Stop or a Pause, on the connections that are kept for them.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<StopReport>}
 */
export async function urgentRequest(path, body) {
  const response = await call(path, { method: "POST", body: JSON.stringify(body), credentials: "same-origin" }).then(accepted);
  return response.json();
}

/**
 * Saves a file under the name that the daemon gives it.
 * @param {string} path
 */
export async function download(path) {
  const response = await call(path).then(accepted);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: response.headers.get("Content-Disposition")?.split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Returns a function that runs load, one at a time, and once more if it was called meanwhile.
 * That function resolves when a load that began after the call has ended.
 * @param {() => Promise<void>} load
 */
export function refresher(load) {
  let latest = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return latest;
    waiting = true;
    latest = latest.then(() => {
      waiting = false;
      return load().catch(() => {}); // the stream reports a lost connection, and reloads all when it is back
    });
    return latest;
  };
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
