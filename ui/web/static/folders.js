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

/** @typedef {{path: string, access: string}} Folder */

/** A list of folders that a task may change or read. */
export class FolderList {
  #list;
  #addButton;
  #warning;
  /** @type {Set<{path: HTMLInputElement, access: HTMLSelectElement}>} */
  #entries = new Set();

  /**
   * @param {HTMLElement} list
   * @param {HTMLButtonElement} add
   * @param {HTMLElement} warning shows while no folder may be changed
   */
  constructor(list, add, warning) {
    this.#list = list;
    this.#addButton = add;
    this.#warning = warning;
    add.onclick = () => this.#add({ path: "", access: "files" }).focus();
    list.oninput = list.onchange = () => this.#draw();
  }

  /**
   * Returns the field for the folder's path.
   * @param {Folder} folder
   */
  #add(folder) {
    const path = Object.assign(make("input", ""), { ariaLabel: "Folder", placeholder: "~/Documents", spellcheck: false, value: folder.path });
    const access = Object.assign(make("select", "", new Option("May change it", "files"), new Option("May only read it", "read")), { ariaLabel: "Access to the folder", value: folder.access });
    const remove = Object.assign(make("button", "quiet", "Remove"), { type: "button" });
    const [entry, item] = [{ path, access }, make("li", "", path, access, remove)];
    remove.onclick = () => {
      this.#entries.delete(entry);
      item.remove();
      this.#draw();
      this.#addButton.focus();
    };
    this.#entries.add(entry);
    this.#list.append(item);
    suggestFolders(path);
    return path;
  }

  #draw() {
    this.#warning.hidden = this.folders.some(({ access }) => access === "files");
  }

  #named() {
    return [...this.#entries].filter(({ path }) => path.value.trim());
  }

  /** @returns {Folder[]} */
  get folders() {
    return this.#named().map(({ path, access }) => ({ path: path.value.trim(), access: access.value }));
  }

  set folders(folders) {
    this.#entries.clear();
    this.#list.replaceChildren();
    folders.forEach((folder) => this.#add(folder));
    this.#draw();
  }

  /** @param {boolean} checked whether the folders are on this computer, and must exist */
  async scopes(checked) {
    for (const { path } of checked ? this.#named() : []) await requireFolder(path);
    return this.folders.map(({ path, access }) => `${access}:${path}`);
  }
}
