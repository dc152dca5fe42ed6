// What the page knows of the daemon, and the way to hear from it.

import { refresher, request } from "./api.js";
import { follow } from "./events.js";
import { redraw } from "./pages.js";

const statusEvery = 5000;

/** @type {{connection?: Connection, status?: DaemonStatus}} The status is the last that was heard. */
export const daemon = {};

/** @type {{event: ((numbered: Numbered) => unknown)[], connection: ((connection: Connection) => unknown)[], status: ((status: DaemonStatus) => unknown)[]}} */
const listeners = { event: [], connection: [], status: [] };

/** @param {(numbered: Numbered) => unknown} listener a redraw follows it */
export const onEvent = (listener) => void listeners.event.push(listener);

/** @param {(connection: Connection) => unknown} listener */
export const onConnection = (listener) => void listeners.connection.push(listener);

/** @param {() => unknown} reload is called at each connection, as events may have been missed before it */
export const onConnected = (reload) => onConnection((connection) => connection === "connected" && reload());

/** @param {(status: DaemonStatus) => unknown} listener */
export const onStatus = (listener) => void listeners.status.push(listener);

const watching = () => daemon.connection === "connected" && !document.hidden;

/**
 * Calls reload again and again, while the page is connected and can be seen.
 * @param {number} ms
 * @param {() => unknown} reload
 */
export const poll = (ms, reload) => void setInterval(() => watching() && reload(), ms);

export const reloadStatus = refresher(async () => {
  /** @type {DaemonStatus} */
  const status = await request("GET", "status");
  daemon.status = status;
  listeners.status.forEach((listener) => listener(status));
});

/** @param {Numbered} numbered */
function receive(numbered) {
  listeners.event.forEach((listener) => listener(numbered));
  redraw();
}

export function connect() {
  onConnected(reloadStatus);
  poll(statusEvery, reloadStatus);
  document.addEventListener("visibilitychange", () => watching() && reloadStatus());
  void follow(receive, (connection) => {
    daemon.connection = connection;
    listeners.connection.forEach((listener) => listener(connection));
  });
}
