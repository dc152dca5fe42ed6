// A script as plain numbered steps.

import { make } from "./dom.js";
import { countText } from "./format.js";
import { oneLine } from "./visible.js";

/** More at once would keep the page, and with it Stop, busy. */
const stepsAtOnce = 500;

/** @param {script.OutlineStep} step */
function stepItem({ position, depth, words }) {
  const text = make("span", "words", words.split("\n").map(oneLine).join("\n"));
  text.style.setProperty("--depth", String(depth));
  const item = make("li", "", make("span", "number", position ? `${position}.` : ""), text);
  item.ariaLevel = String(depth + 1);
  return item;
}

/** @param {script.Parameter} parameter */
function parameterText({ name, secret, default: value }) {
  if (secret) return `${name} (a secret)`;
  return value === undefined ? name : `${name} (“${value}” unless you change it)`;
}

/**
 * @param {HTMLElement} element
 * @param {script.Outline} [outline] none for a script with a fault
 */
export function drawOutline(element, outline) {
  element.className = "outline";
  element.hidden = !outline;
  if (!outline) return element.replaceChildren();
  const steps = outline.steps ?? [];
  const facts = [...(outline.notes ?? [])];
  if (outline.parameters?.length) facts.push(`It asks for ${outline.parameters.map(parameterText).join(", ")}.`);
  if (outline.output?.length) facts.push(`Its output is a table of ${outline.output.join(", ")}.`);

  const list = Object.assign(make("ol", ""), { ariaLabel: "Steps" });
  const more = Object.assign(make("button", "quiet"), { type: "button", onclick: showMore });
  function showMore() {
    const shown = list.childElementCount + stepsAtOnce;
    list.append(...steps.slice(list.childElementCount, shown).map(stepItem));
    more.hidden = shown >= steps.length;
    more.textContent = `Show more: ${countText(steps.length - shown, "line")} to go`;
  }
  showMore();
  element.replaceChildren(...facts.map((fact) => make("p", "hint", oneLine(fact))), list, more);
}
