// The settings page's model servers and MCP servers.

import { onSubmit } from "./buttons.js";
import { button, part, setText } from "./dom.js";
import { clearDraft } from "./drafts.js";
import { clearResults, onSettingsDraw, Section } from "./settings-section.js";
import { changeConfig, known, recheck } from "./settings-state.js";

/** A section whose one form adds a server, or changes the one that was picked. */
class ServerSection extends Section {
  #kind;
  #form = this.find("form", HTMLFormElement);
  #name = this.find('[name="entry"]', HTMLInputElement);
  #summary = this.find("summary", HTMLElement);
  #addTitle = this.#summary.textContent;
  /** @type {wire.Server | undefined} */
  #picked;

  /**
   * @param {string} id
   * @param {"models" | "mcp_servers"} kind
   * @param {HTMLButtonElement} submit
   * @param {(name: string) => wire.ServerChange} readForm
   */
  constructor(id, kind, submit, readForm) {
    super(id);
    this.#kind = kind;
    this.#form.onreset = () => this.#pick(undefined);
    onSubmit(submit, () => this.save(async () => {
      const picked = this.#picked && { name: this.#picked.name, version: this.#picked.version };
      await this.change({ ...readForm(this.#name.value.trim()), ...picked });
      this.#form.reset();
      return "Saved.";
    }));
  }

  /** @param {wire.ServerChange} change */
  async change(change) {
    await changeConfig({ [this.#kind]: [change] });
    if (this.#kind === "models") void recheck();
  }

  /** @param {wire.Server | undefined} server */
  #pick(server) {
    const fields = /** @type {HTMLInputElement[]} */ ([...this.#form.querySelectorAll("input, textarea")]);
    fields.forEach((field) => clearDraft(field));
    clearResults();
    this.#picked = server;
    Object.assign(this.#name, { value: server?.name ?? "", readOnly: Boolean(server) });
    this.#form.querySelector("[data-when-changing]")?.toggleAttribute("hidden", !server);
    setText(this.#summary, server ? `Change ${server.name}` : this.#addTitle);
    this.find("details", HTMLDetailsElement).open = Boolean(server);
    (server ? fields[1] : this.#summary)?.focus();
  }

  /** @param {wire.Server} server */
  actionsFor(server) {
    const { name, version } = server;
    return {
      Change: () => this.#pick(server),
      Remove: () => this.confirmRemoval(`Remove ${name}, with all its settings?`, () => this.change({ name, version, remove: true })),
    };
  }
}

/** @param {string} id */
const textOf = (id) => part(id, HTMLInputElement).value.trim();

/** @param {string} id */
const linesOf = (id) => part(id, HTMLTextAreaElement).value.split("\n").map((line) => line.trim()).filter(Boolean);

const models = new ServerSection("settings-servers", "models", button("save-server"), (name) => ({ name: name.replace(/^(chat\/)?/i, "chat/"), url: textOf("server-url") }));

/**
 * @param {string} line
 * @param {number} index
 */
function variableOf(line, index) {
  const [, name, value] = /^([^=:]+?)\s*[=:]\s*(.*)$/.exec(line) ?? [];
  if (!name) throw new Error(`Write variable ${index + 1} as NAME=value.`);
  return [name, value];
}

const mcp = new ServerSection("settings-mcp", "mcp_servers", button("save-mcp"), (name) => {
  const target = textOf("mcp-target");
  if (/^[^\s/\\~]+\s/.test(target)) throw new Error("Give the program alone, and each of its arguments on a line below.");
  const where = target.includes("://") ? { url: target } : { command: target };
  return { name, ...where, args: linesOf("mcp-args"), cwd: textOf("mcp-folder"), variables: Object.fromEntries(linesOf("mcp-variables").map(variableOf)) };
});

/**
 * @param {wire.Server} server
 * @returns {SettingsEntry}
 */
function modelEntry(server) {
  const { name, version, summary } = server;
  const entry = { name, version, detail: summary, actions: models.actionsFor(server) };
  const check = known.checks?.models[name];
  if (!check) return entry;
  if (check.problem) return { ...entry, state: ["Does not work", "failed"], detail: `${summary} · ${check.problem}` };
  return { ...entry, state: ["Answers", "completed"] };
}

/**
 * @param {wire.Server} server
 * @returns {SettingsEntry}
 */
function mcpEntry(server) {
  const { name, version, summary, variables, disabled } = server;
  const toggle = () => mcp.save(() => mcp.change({ name, version, disabled: !disabled }).then(() => "Saved."));
  const actions = { [disabled ? "Turn on" : "Turn off"]: toggle, ...mcp.actionsFor(server) };
  return { name, version, actions, state: disabled ? ["Off", "stopped"] : undefined, detail: variables ? `${summary} · with ${variables.join(", ")}` : summary };
}

onSettingsDraw((settings) => {
  models.list(settings.models.map(modelEntry));
  mcp.list(settings.mcp_servers.map(mcpEntry));
});
