// Runs inside KWin 5 or 6, and answers reins's questions about windows.
/* global workspace, callDBus */

const six = "windowList" in workspace;
const ACTIVE = six ? "activeWindow" : "activeClient";

const all = () => Array.from(six ? workspace.windowList() : workspace.clientList()).filter((window) => !window.deleted);
const idOf = (window) => parseInt(/[0-9a-f]{8}/.exec(String(window.internalId))[0], 16) + 1;
const isShell = (window) => window.desktopWindow || window.dock;
const box = (r) => ({ x: Math.round(r.x), y: Math.round(r.y), width: Math.round(r.width), height: Math.round(r.height) });

function isHidden(window) {
  const onDesktop = window.onAllDesktops || (six ? Array.from(window.desktops).includes(workspace.currentDesktop) : window.desktop === workspace.currentDesktop);
  const inActivity = window.activities.length === 0 || Array.from(window.activities).includes(workspace.currentActivity);
  return window.minimized || window.hidden || !onDesktop || !inActivity;
}

const functions = {
  state() {
    const active = workspace[ACTIVE], pointer = workspace.cursorPos;
    return { x: pointer.x, y: pointer.y, focus: active && !isShell(active) ? idOf(active) : 0 };
  },

  windows: () => all().filter((window) => !window.dndIcon && !window.outline && !window.onScreenDisplay)
    .sort((a, b) => b.stackingOrder - a.stackingOrder)
    .map((window) => ({
      id: idOf(window), title: window.caption, app: String(window.resourceClass), pid: Math.max(0, window.pid), hidden: isHidden(window),
      frame: box(window.frameGeometry), surface: box(window.bufferGeometry),
      shell: isShell(window), popup: window.popupWindow || !(window.normalWindow || window.dialog || window.utility),
    })),

  activate(id) {
    const window = all().find((candidate) => idOf(candidate) === id);
    if (window) workspace[ACTIVE] = window;
    return true;
  },
};

function answer(question) {
  const [name, argument] = question.split(" ");
  try {
    return JSON.stringify({ value: functions[name](Number(argument)) });
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

function serve(question) {
  callDBus("CONNECTION", "/", "org.reins.Desktop", "Next", question && answer(question), serve);
}

serve("");
