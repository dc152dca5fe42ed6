// The settings page. Each of its sections wires itself.

import { onConnected, onStatus } from "./daemon.js";
import { box, setText, showText } from "./dom.js";
import { addPage, current, redraw } from "./pages.js";
import "./settings-chords.js";
import { examine } from "./settings-computer.js";
import "./settings-keys.js";
import { clearResults, onSettingsDraw } from "./settings-section.js";
import "./settings-servers.js";
import { recheck, reloadAll } from "./settings-state.js";
import "./settings-values.js";

const isOpen = () => current.name === "settings";

function load() {
  void recheck();
  void examine();
  void reloadAll();
}

addPage("settings", { open: load, close: clearResults });
onConnected(() => isOpen() && load());
onStatus(redraw);
// The person may come back from editing the file.
addEventListener("focus", () => isOpen() && reloadAll());

onSettingsDraw(({ path, problem }) => {
  setText(box("settings-path"), path);
  showText(box("settings-problem"), problem && `No task can start until this is corrected in the file: ${problem}`);
  for (const section of box("settings").querySelectorAll("[data-from-file]")) section.toggleAttribute("hidden", Boolean(problem));
});
