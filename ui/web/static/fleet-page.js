// Wires the fleet's page to the address and to the daemon.

import { daemon, poll } from "./daemon.js";
import { reloadFleet } from "./fleet.js";
import { addPage } from "./pages.js";

const fleetEvery = 300;

addPage("fleet", {});

// Workers come and go with no event, and the other pages offer them as places to run a task.
poll(fleetEvery, () => daemon.status?.fleet && reloadFleet());
