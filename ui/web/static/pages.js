// Shows the page that the address names: "#" is home, "#ID" a task, and "#/NAME/PATH" any other.

import { box, perFrame } from "./dom.js";
import { dismiss, report } from "./problem.js";

/** @type {Map<string, Page>} */
const pages = new Map();
/** @type {(() => void)[]} */
const painters = [];

/** The page that shows, and the rest of its address. */
export let current = { name: "", path: "" };

/**
 * @param {string} name that of its markup, pages/NAME.html
 * @param {Page} page
 */
export const addPage = (name, page) => void pages.set(name, page);

/** @param {() => void} draw is called in the frame after any redraw, whichever page shows */
export const onDraw = (draw) => void painters.push(draw);

export const redraw = perFrame(() => painters.forEach((draw) => draw()));

/** The ID of the task whose page shows, or "". */
export const openTaskID = () => (current.name === "task" ? current.path : "");

function addressed() {
  const address = location.hash.slice(1);
  if (address && !address.startsWith("/")) return { name: "task", path: address };
  const [, name = "", ...path] = address.split("/");
  return pages.has(name) ? { name, path: path.join("/") } : { name: "home", path: "" };
}

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

async function show() {
  const next = addressed();
  if (next.name !== current.name) pages.get(current.name)?.close?.();
  current = next;
  for (const page of all(".page")) page.hidden = page.dataset.page !== next.name;
  for (const link of all("#pages a")) link.ariaCurrent = link.dataset.page === next.name ? "page" : null;
  redraw();
  try {
    await pages.get(next.name)?.open?.(next.path);
  } catch (error) {
    if (current === next) report(error);
  }
}

/** Moves the focus to what was opened, unless the person has moved it meanwhile. */
async function navigate() {
  dismiss();
  scrollTo(0, 0);
  box("content").scrollTo(0, 0);
  const [address, focused] = [location.hash, document.activeElement];
  await show();
  await new Promise(requestAnimationFrame);
  const moved = document.activeElement !== focused && document.activeElement !== document.body;
  if (moved || location.hash !== address) return;
  const targets = [...all(".page [data-focus]"), ...all(".page h1[tabindex]")];
  targets.find((target) => target.checkVisibility())?.focus({ preventScroll: true });
}

export function startPages() {
  addEventListener("hashchange", navigate);
  void show();
}
