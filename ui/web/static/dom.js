// Small helpers for building the page. Text is only ever set as text.

/**
 * Finds an element of the markup.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function part(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

/** @param {string} id */
export const box = (id) => part(id, HTMLElement);

/** @param {string} id */
export const button = (id) => part(id, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Leaves unchanged text alone, so that a selection in it survives.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Shows text, or hides the element if there is none.
 * @param {HTMLElement} element
 * @param {string | undefined} text
 */
export function showText(element, text) {
  setText(element, text ?? "");
  element.hidden = !text;
}

/**
 * Makes a list's children match items. A child that stays is not touched, and so keeps the focus.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} create
 * @returns {HTMLElement[]} each item's element
 */
export function syncList(list, items, keyOf, create) {
  const wanted = new Set(items.map(keyOf));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const child of /** @type {HTMLElement[]} */ ([...list.children])) {
    if (wanted.has(child.dataset.key ?? "")) kept.set(child.dataset.key ?? "", child);
    else child.remove();
  }
  let next = list.firstElementChild;
  return items.map((item) => {
    const element = kept.get(keyOf(item)) ?? create(item);
    element.dataset.key = keyOf(item);
    if (element === next) next = element.nextElementSibling;
    else list.insertBefore(element, next);
    return element;
  });
}

/**
 * Returns a function that runs draw before the next frame, however often it is called.
 * @param {() => void} draw
 */
export function perFrame(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}
