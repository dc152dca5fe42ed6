// The settings.

import { addPage } from "./pages.js";

addPage("settings", {});
