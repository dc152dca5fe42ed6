// Wires the fleet's page to the address and to the daemon.

import { reloadConsent } from "./consent.js";
import { daemon, poll } from "./daemon.js";
import { reloadFleet } from "./fleet.js";
import { addPage } from "./pages.js";

const fleetEvery = 300;

addPage("fleet", {});

// Other workers' events are in their own logs, and not in this daemon's stream.
poll(fleetEvery, () => daemon.status?.fleet && Promise.all([reloadFleet(), reloadConsent()]));
