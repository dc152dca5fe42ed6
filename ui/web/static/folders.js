// Fields for the folders of this computer. A browser's own chooser tells a page no path, so the daemon suggests them.

import { request } from "./api.js";
import { make } from "./dom.js";

const suggestions = Object.assign(make("datalist", ""), { id: "folder-suggestions" });
document.body.append(suggestions);

/**
 * @param {string} path
 * @returns {Promise<wire.Folders>}
 */
const look = (path) => request("GET", `folders?${new URLSearchParams({ path })}`);

/** @param {HTMLInputElement} field */
export function suggestFolders(field) {
  async function suggest() {
    const typed = field.value;
    const found = await look(typed).catch(() => undefined); // the path can still be typed
    if (found && field.value === typed) suggestions.replaceChildren(...found.suggestions.map((path) => new Option("", path)));
  }
  field.setAttribute("list", suggestions.id);
  field.addEventListener("focus", suggest);
  field.addEventListener("input", suggest);
}

/**
 * Refuses a mistyped folder, which a task would otherwise create or find empty.
 * @param {HTMLInputElement} field
 */
export async function requireFolder(field) {
  if ((await look(field.value.trim())).exists) return;
  field.focus();
  throw new Error(`There is no folder “${field.value}”. Give its whole path, such as ~/Documents.`);
}

/** A list of folders that a task may change or read. */
export class FolderList {
  #list;
  /** @type {Set<{path: HTMLInputElement, access: HTMLSelectElement}>} */
  #entries = new Set();

  /**
   * @param {HTMLElement} list
   * @param {HTMLButtonElement} add
   */
  constructor(list, add) {
    this.#list = list;
    add.onclick = () => {
      const path = Object.assign(make("input", ""), { ariaLabel: "Folder", placeholder: "~/Documents", spellcheck: false });
      const access = Object.assign(make("select", "", new Option("May change it", "files"), new Option("May only read it", "read")), { ariaLabel: "Access to the folder" });
      const remove = Object.assign(make("button", "quiet", "Remove"), { type: "button" });
      const [entry, item] = [{ path, access }, make("li", "", path, access, remove)];
      remove.onclick = () => {
        this.#entries.delete(entry);
        item.remove();
        add.focus();
      };
      this.#entries.add(entry);
      list.append(item);
      suggestFolders(path);
      path.focus();
    };
  }

  /** @param {boolean} checked whether the folders are on this computer, and must exist */
  async scopes(checked) {
    const named = [...this.#entries].filter(({ path }) => path.value.trim());
    for (const { path } of checked ? named : []) await requireFolder(path);
    return named.map(({ path, access }) => `${access.value}:${path.value.trim()}`);
  }

  clear() {
    this.#entries.clear();
    this.#list.replaceChildren();
  }
}
