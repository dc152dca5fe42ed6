// A model's Markdown, as elements. The library only parses: no markup is ever made from the
// text, so HTML in it stays text, an image is only a link, and a link must lead to the web or to mail.

import { make } from "./dom.js";
import { lexer } from "./marked.js";

/** A longer text is shown as it is, as laying it out would keep the page, and with it Stop, busy. */
const longest = 100_000;
const safeProtocols = ["http:", "https:", "mailto:"];

/** @type {Record<string, keyof HTMLElementTagNameMap>} The tokens that are just an element around their content. */
const wrappers = { paragraph: "p", blockquote: "blockquote", strong: "strong", em: "em", del: "del", list_item: "li", br: "br", hr: "hr" };

/** @type {WeakMap<HTMLElement, string>} */
const shown = new WeakMap();

/**
 * Leaves unchanged text alone, so that a selection in it survives.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function showMarkdown(element, text) {
  if (shown.get(element) === text) return;
  shown.set(element, text);
  element.replaceChildren(...(parse(text) ?? [make("p", "verbatim", text)]));
}

/**
 * The words of a short Markdown text, without its marks.
 * @param {string} text
 */
export const plainText = (text) => parse(text)?.map((node) => (typeof node === "string" ? node : wordsOf(node))).join(" ") ?? text;

/** @param {HTMLElement} element */
function wordsOf(element) {
  element.querySelectorAll("li, td, th, br").forEach((part) => part.after(" "));
  return element.textContent;
}

/** @param {string} text */
function parse(text) {
  if (text.length > longest) return undefined;
  try {
    return renderAll(lexer(text, { gfm: true, breaks: true }));
  } catch {
    return undefined; // nested deeper than the stack allows
  }
}

/**
 * @param {MarkdownToken[]} [tokens]
 * @returns {(HTMLElement | string)[]}
 */
const renderAll = (tokens = []) => tokens.flatMap(render);

/**
 * @param {MarkdownToken} token
 * @returns {HTMLElement | string | (HTMLElement | string)[]}
 */
function render(token) {
  const { type, text = "", tokens } = token;
  const wrapper = wrappers[type];
  if (wrapper) return make(wrapper, "", ...renderAll(tokens));
  switch (type) {
    case "space":
    case "def":
      return [];
    case "text":
      return tokens ? renderAll(tokens) : decodeEntities(text);
    case "escape":
      return text;
    case "heading": // whatever its depth, it lies under the page's own headings
      return make("h3", "", ...renderAll(tokens));
    case "codespan":
      return make("code", "", text);
    case "code":
      return make("pre", "", make("code", "", text));
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "list":
      return token.ordered ? Object.assign(make("ol", "", ...renderAll(token.items)), { start: Number(token.start) }) : make("ul", "", ...renderAll(token.items));
    case "table":
      return renderTable(token);
    case "link":
      return renderLink(token, renderAll(tokens));
    case "image":
      return renderLink(token, [`Image: ${text}`]);
    default:
      return make(token.block ? "p" : "span", "verbatim", token.raw);
  }
}

/**
 * Only what looks like an entity reaches the HTML parser.
 * @param {string} text
 */
function decodeEntities(text) {
  const parser = new DOMParser();
  return text.replace(/&#?\w{1,32};/g, (entity) => parser.parseFromString(`<p>${entity}`, "text/html").body.textContent);
}

/**
 * A link whose words are not its address also names its host, as a model can be talked into making one.
 * @param {MarkdownToken} token
 * @param {(HTMLElement | string)[]} words
 */
function renderLink({ href = "", raw, autolink }, words) {
  const url = URL.parse(autolink ? href : decodeEntities(href));
  if (!url || !safeProtocols.includes(url.protocol) || url.origin === location.origin) return raw;
  const link = Object.assign(make("a", "", ...words), { href: url.href, target: "_blank", rel: "noopener noreferrer" });
  return autolink && !url.username ? link : [link, make("span", "hint", ` (${url.host || url.pathname})`)];
}

/** @param {MarkdownToken} token */
function renderTable({ header = [], rows = [] }) {
  /**
   * @param {"th" | "td"} tag
   * @param {MarkdownCell[]} cells
   */
  const renderRow = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, cell.align ?? "", ...renderAll(cell.tokens))));
  const table = make("table", "", make("thead", "", renderRow("th", header)), make("tbody", "", ...rows.map((cells) => renderRow("td", cells))));
  return Object.assign(make("div", "wide", table), { tabIndex: 0 });
}
