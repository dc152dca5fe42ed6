// The providers and their models, as the daemon last gave them.

import { refresher, request } from "./api.js";

/** @type {((offer: wire.Providers) => void)[]} */
const listeners = [];

/** @param {(offer: wire.Providers) => void} listener */
export const onProviders = (listener) => void listeners.push(listener);

export const reloadProviders = refresher(async () => {
  /** @type {wire.Providers} */
  const offer = await request("GET", "providers");
  listeners.forEach((listener) => listener(offer));
});
