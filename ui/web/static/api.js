// Requests to the daemon, and what the page does when they fail.

import { box, button, showText } from "./dom.js";

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
async function send(method, path, body) {
  const response = await fetch(`/api/${path}`, { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("reins does not answer.");
  });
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
export const request = async (method, path, body) => (await send(method, path, body)).json();

/**
 * Saves a file under the name that the daemon gives it. A plain link would show a refusal as a failed download, with no cause.
 * @param {string} path
 */
export async function download(path) {
  const response = await send("GET", path);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: response.headers.get("Content-Disposition")?.split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Does what the person asked for, and tells them if it failed.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  box("problem").hidden = true;
  try {
    await work();
  } catch (error) {
    report(error);
  }
}

/** @param {unknown} error */
export function report(error) {
  showText(box("problem-text"), error instanceof Error ? error.message : String(error));
  box("problem").hidden = false;
}

button("problem-close").onclick = () => (box("problem").hidden = true);

/**
 * Returns a function that runs load, one at a time, and once more if it was called meanwhile.
 * @param {() => Promise<void>} load
 */
export function refresher(load) {
  let busy = false;
  let again = false;
  return async () => {
    again = true;
    if (busy) return;
    busy = true;
    while (again) {
      again = false;
      await load().catch(() => {}); // the stream reports a lost connection, and reloads all when it is back
    }
    busy = false;
  };
}

/**
 * Follows the daemon's events. A hidden tab lets go of its stream, as a browser
 * allows only six connections and Stop must always get one.
 * @param {(numbered: Numbered) => void} onEvent
 * @param {(connected: boolean) => void} onConnection
 */
export function follow(onEvent, onConnection) {
  const retryAfter = 500;
  /** @type {EventSource | undefined} */
  let stream;
  let retry = 0;
  const connect = () => {
    clearTimeout(retry);
    stream?.close();
    if (document.hidden && stream) return;
    stream = new EventSource("/api/events");
    stream.onopen = () => onConnection(true);
    stream.onmessage = (message) => onEvent({ id: Number(message.lastEventId), event: JSON.parse(message.data) });
    stream.onerror = () => {
      stream?.close();
      onConnection(false);
      retry = setTimeout(connect, retryAfter);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
