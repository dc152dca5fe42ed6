// The library of scripts.

import { addPage } from "./pages.js";

addPage("scripts", {});
