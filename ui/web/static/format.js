// Formats statuses, scopes, times and counts for display.

import { setText } from "./dom.js";

/** @type {Record<Status | StepStatus, string>} */
const statusLabels = {
  queued: "Queued",
  running: "Running",
  paused: "Paused",
  awaiting_approval: "Waiting for you",
  completed: "Completed",
  needs_input: "Needs an answer",
  failed: "Failed",
  stopped: "Stopped",
  ok: "Done",
  error: "Error",
  denied: "Denied",
  cancelled: "Cancelled",
};

/** @type {Record<string, string>} */
const scopeLabels = {
  screen: "see the screen",
  input: "use the mouse and keyboard",
  launch: "start programs",
  clipboard: "use the clipboard",
  step: "take the next step",
  "input:": "use the mouse and keyboard in ",
  shell: "run commands",
  net: "use the web",
  safety: "take an action that its maker has flagged",
  "read:": "read ",
  "files:": "read and write ",
  "profile:": "use the logins of the kept profile ",
  "net:": "reach the private address ",
  "mcp:": "use the MCP server ",
};

/** @param {string} scope */
export function scopeText(scope) {
  const kind = scope.slice(0, scope.indexOf(":") + 1) || scope;
  return (scopeLabels[kind] ?? `use ${kind}`) + scope.slice(kind.length);
}

/** @param {{scope: string, also?: string[]}} request */
export const scopesText = ({ scope, also = [] }) => [scope, ...also].map(scopeText).join(", and to ");

/** @param {Status | undefined} status */
export const isLive = (status) => status === "queued" || status === "running" || status === "paused" || status === "awaiting_approval";

/**
 * @param {HTMLElement} pill
 * @param {Status | StepStatus | ""} status
 */
export function showStatus(pill, status) {
  pill.hidden = !status;
  pill.dataset.status = status;
  setText(pill, status && statusLabels[status]);
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const clock = new Intl.DateTimeFormat([], { timeStyle: "medium" });
const shortClock = new Intl.DateTimeFormat([], { timeStyle: "short" });
const day = new Intl.DateTimeFormat([], { dateStyle: "medium" });
const number = new Intl.NumberFormat();

/** @param {string} at */
export const timeText = (at) => clock.format(new Date(at));

/** @param {string} at */
export function whenText(at) {
  const date = new Date(at);
  return (date.toDateString() === new Date().toDateString() ? shortClock : day).format(date);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export const countText = (n, noun) => `${number.format(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {Usage} usage */
export const tokensOf = (usage) => usage.input_tokens + usage.output_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
