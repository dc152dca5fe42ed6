// Runs in a world of its own, where the page's scripts can neither see nor change it.
globalThis.reins ??= (() => {
  const elements = [];
  const numbers = new WeakMap();
  let pointer = null;
  addEventListener("mousemove", (event) => event.isTrusted && (pointer = { x: event.clientX, y: event.clientY }), true);

  const workable = "a[href], button, input, textarea, select, summary, [onclick], [contenteditable=''], [contenteditable=true], " +
    "[role=button], [role=link], [role=checkbox], [role=radio], [role=tab], [role=menuitem], [role=option], [role=textbox], [role=switch]";
  const longestName = 200;
  const short = (text, most) => JSON.stringify(shorten(text, most));

  /**
   * Marks a cut with an ellipsis, where the redactor looks for the start of a secret.
   * @param {string} text
   * @param {number} most
   */
  function shorten(text, most) {
    const line = text.replace(/\s+/g, " ").trim();
    return line.length > most ? line.slice(0, most) + "…" : line;
  }

  function numberOf(element) {
    if (!numbers.has(element)) numbers.set(element, elements.push(element));
    return numbers.get(element);
  }

  function nameOf(element) {
    const own = element.matches("select, textarea") ? "" : element.innerText;
    const name = element.getAttribute("aria-label") || element.labels?.[0]?.innerText || own || element.placeholder || element.title || element.querySelector("img")?.alt || "";
    return shorten(name, longestName);
  }

  // A long name is compared without the ellipsis that marks its cut.
  const sameName = (a, b) => a.slice(0, longestName).toLowerCase() === b.slice(0, longestName).toLowerCase();
  const named = (name) => [...document.querySelectorAll(workable)].filter((element) => element.checkVisibility() && sameName(nameOf(element), name));

  function describe(element) {
    const kind = element.getAttribute("role") ?? (element.localName === "input" ? element.type : element.localName.replace(/^a$/, "link"));
    let text = `[${numberOf(element)}] ${kind} ${short(nameOf(element), longestName)}`;
    if (element.matches("select")) text += ` = ${short(element.selectedOptions[0]?.text ?? "", 100)} of ${short([...element.options].map((o) => o.text).join(" | "), 500)}`;
    else if (element.matches("input, textarea") && element.value && !["password", "checkbox", "radio"].includes(element.type)) text += ` = ${short(element.value, 500)}`;
    return text + (element.checked ? " checked" : "") + (element.disabled ? " disabled" : "");
  }

  function write(node, out) {
    if (node.nodeType === Node.TEXT_NODE) return out.push(node.data.replace(/\s+/g, " "));
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const { display } = getComputedStyle(node);
    if (display !== "contents" && !node.checkVisibility({ visibilityProperty: true })) return;
    const gap = display === "table-cell" ? " | " : node.localName === "br" || !/^(inline|contents)/.test(display) ? "\n" : "";
    out.push(gap, /^h\d$/.test(node.localName) ? "# " : "");
    if (node.matches(workable)) out.push(` ${describe(node)} `);
    else if (node.localName === "iframe") out.push("[a frame, which is not read]");
    else for (const child of node.shadowRoot?.childNodes ?? (node.assignedNodes?.().length ? node.assignedNodes() : node.childNodes)) write(child, out);
    if (gap === "\n") out.push(gap);
  }

  function find(number) {
    const element = elements[number - 1];
    if (!element?.isConnected) throw `there is no element ${number} on this page now: read it again`;
    return element;
  }

  return {
    read() {
      const out = [];
      if (document.body) write(document.body, out);
      return `${document.title}\n${location.href}\n\n${out.join("").replace(/ {2,}/g, " ").replace(/ ?\n\s*/g, "\n").trim()}`;
    },

    // Returns the element's middle in the view, and a guess at where the view is on the screen.
    locate(number) {
      const element = find(number);
      if (element.disabled) throw `element ${number} is disabled`;
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const box = [...element.getClientRects()].find((rect) => rect.width && rect.height);
      if (!box) throw `element ${number} is not visible`;
      const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
      const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
      const top = element.getRootNode().elementFromPoint(x, y);
      if (!element.contains(top) && top?.closest("label")?.control !== element) throw `something on the page covers element ${number}`;
      const border = (outerWidth - innerWidth) / 2;
      pointer = null;
      return { x, y, left: screenX + border, top: screenY + outerHeight - innerHeight - border, scale: devicePixelRatio, select: element.matches("select") };
    },

    named: (name) => named(name).map(numberOf),
    // The name is empty unless it tells the element from all others.
    identify: (number) => ((element) => ({ name: named(nameOf(element)).length === 1 ? nameOf(element) : "", password: element.type === "password" }))(find(number)),
    pointer: () => pointer,
    focused: (number) => document.hasFocus() && find(number).matches(":focus, :focus-within"),
    value: (number) => ((element) => (element.matches("select") ? element.selectedOptions[0]?.text : (element.value ?? element.innerText)))(find(number)),
    ready: () => document.readyState,
  };
})();
