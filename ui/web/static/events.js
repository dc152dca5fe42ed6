// The daemon's events. They come by WebSocket, which takes none of the browser's few HTTP connections.

import { call, sleep } from "./api.js";
import { session, sessionOtherThan } from "./session.js";

const retryAfter = 500;

/**
 * Follows the events for as long as the page lives.
 * @param {(numbered: Numbered) => void} onEvent
 * @param {(connection: Connection) => void} onConnection
 */
export async function follow(onEvent, onConnection) {
  for (;;) {
    // A request comes first, as a page is not told why a WebSocket failed, and a browser delays the next after each failure.
    const tried = session();
    const response = await call("grants").catch(() => undefined);
    if (response?.status === 401) {
      onConnection("signed-out");
      await sessionOtherThan(tried);
      continue;
    }
    if (response?.ok) await listen(onEvent, () => onConnection("connected"));
    onConnection("lost");
    await sleep(retryAfter);
  }
}

/**
 * Resolves when the socket has closed.
 * @param {(numbered: Numbered) => void} onEvent
 * @param {() => void} onOpen
 */
function listen(onEvent, onOpen) {
  const socket = new WebSocket(`ws://${location.host}/api/socket`, ["reins", session()]);
  socket.onopen = onOpen;
  socket.onmessage = (message) => JSON.parse(message.data).forEach(onEvent);
  return new Promise((resolve) => (socket.onclose = resolve));
}
