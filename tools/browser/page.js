// Runs in a world of its own, where the page's scripts can neither see nor change it.
// Each function gets a node first. Points are in the view of the node's own frame, in CSS pixels.
/** @type {{reins?: object}} */ (globalThis).reins ??= (() => {
  /** @typedef {{x: number, y: number}} Point */

  /** What is wrong with a node, in words that follow its name. */
  class Problem {
    /**
     * @param {string} words
     * @param {boolean} [lasting] whether waiting will not help
     */
    constructor(words, lasting = false) {
      this.answer = { problem: words, lasting };
    }
  }

  /**
   * Marks a cut with an ellipsis, where the redactor looks for the start of a secret.
   * @param {string} text
   * @param {number} most
   */
  const shorten = (text, most) => JSON.stringify(text.length > most ? text.slice(0, most) + "…" : text);
  /** @param {string} text */
  const oneLine = (text) => text.replace(/\s+/g, " ").trim();

  /**
   * Returns the element around a node as it is drawn: through slots, and out of shadow trees.
   * @param {Node} node
   * @returns {Element | null}
   */
  function parentOf(node) {
    const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
    if (parent instanceof ShadowRoot) return parent.host;
    return parent instanceof Element ? parent : null;
  }

  /** @param {Node} node */
  const elementOf = (node) => (node instanceof Element ? node : (node.parentElement ?? parentOf(node) ?? document.documentElement));

  /**
   * @param {Node} node
   * @returns {Element[]} the node's element, and all around it
   */
  function pathOf(node) {
    const path = [];
    for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) path.push(at);
    return path;
  }

  /**
   * @param {Node} node
   * @returns {DOMRect[]} one for each line that it is on
   */
  function boxesOf(node) {
    /** @param {DOMRectList} list */
    const withArea = (list) => [...list].filter((box) => box.width > 0 && box.height > 0);
    const own = node instanceof Element ? withArea(node.getClientRects()) : [];
    if (own.length) return own;
    const contents = new Range();
    contents.selectNodeContents(node);
    return withArea(contents.getClientRects());
  }

  // Pointing.

  const usable = "a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]";

  /**
   * @param {Node} node
   * @returns {Element[]} the labels that pass a click on to it
   */
  const labelsOf = (node) => [...(/** @type {HTMLInputElement} */ (node).labels ?? [])];

  /**
   * Returns the element that a click at a point would go to. It starts in the node's own tree, as a closed one cannot be entered.
   * @param {Node} node
   * @param {Point} point
   */
  function hitAt(node, { x, y }) {
    let hit = /** @type {Document | ShadowRoot} */ (node.getRootNode()).elementFromPoint(x, y);
    for (;;) {
      const inner = hit?.shadowRoot?.elementFromPoint(x, y);
      if (!inner || inner === hit) return hit;
      hit = inner;
    }
  }

  /**
   * Tells whether a click at a point would reach the node, and not some other control that lies inside it.
   * @param {Node} node
   * @param {Point} point
   */
  function reaches(node, point) {
    const element = elementOf(node);
    const hit = hitAt(node, point);
    if (!hit) return false;
    const path = pathOf(hit);
    const end = path.findIndex((at) => at === element || labelsOf(node).includes(at));
    const own = boxesOf(node).some((box) => point.x >= box.left && point.x <= box.right && point.y >= box.top && point.y <= box.bottom);
    if (end >= 0) {
      const control = path.slice(0, end).find((at) => at.matches(usable));
      const fillsIt = path[end] === element && element.textContent?.trim() === control?.textContent?.trim();
      return (own || node === element) && (!control || fillsIt);
    }
    // Text in a slot is hit as its host, and what ignores the pointer as the element that it lies in.
    const passesThrough = getComputedStyle(element).pointerEvents === "none" && !element.matches(usable);
    return own && pathOf(node).includes(hit) && (passesThrough || isSlottedTextAt(node, hit, point));
  }

  /**
   * @param {Node} node
   * @param {Element} hit
   * @param {Point} point
   */
  function isSlottedTextAt(node, hit, { x, y }) {
    const root = node.getRootNode();
    if (!(root instanceof ShadowRoot)) return false;
    return root.elementsFromPoint(x, y).includes(elementOf(node)) && hit !== document.body && hit.contains(hostIn(hit.getRootNode(), node));
  }

  /**
   * @param {Node} tree
   * @param {Node} node
   * @returns {Node} what stands for the node in an outer tree
   */
  const hostIn = (tree, node) => pathOf(node).find((at) => at.getRootNode() === tree) ?? node;

  /**
   * @param {Node} node
   * @returns {Point[]} those of it and its labels that are in view, the middle first
   */
  function pointsOf(node) {
    return [node, ...labelsOf(node)].flatMap(boxesOf).flatMap((box) => {
      const left = Math.max(box.left, 0);
      const top = Math.max(box.top, 0);
      const width = Math.min(box.right, innerWidth) - left;
      const height = Math.min(box.bottom, innerHeight) - top;
      if (width < 2 || height < 2) return [];
      const shares = [0.5, 0.25, 0.75, 0.05, 0.95];
      return shares.flatMap((down) => shares.map((across) => ({ x: left + across * width, y: top + down * height })));
    });
  }

  /** @param {Node} node */
  function scrollTo(node) {
    const shown = [elementOf(node), ...labelsOf(node)].findLast((element) => boxesOf(element).length) ?? elementOf(node);
    shown.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    // A piece of text may be far from the middle of a long element.
    const box = boxesOf(node)[0];
    if (box && node instanceof Text && (box.bottom < 0 || box.top > innerHeight)) scrollBy({ top: box.top - innerHeight / 2, behavior: "instant" });
  }

  /** @param {Node} node */
  function mustBeEnabled(node) {
    const control = pathOf(node).find((at) => at.matches(usable + ", [role]"));
    if (control?.matches(":disabled, [aria-disabled=true]")) throw new Problem("is disabled");
  }

  /** @param {Element | null} cover */
  function covered(cover) {
    if (!cover) return new Problem("is not visible");
    const text = oneLine(/** @type {HTMLElement} */ (cover).innerText ?? "");
    const name = [cover.localName, cover.id && `#${cover.id}`, cover.classList[0] && `.${cover.classList[0]}`].filter(Boolean).join("");
    return new Problem(`is covered by ${shorten(text || name, 100)}`);
  }

  /** @type {{landed: boolean | null, stop: AbortController}} */
  let guarded = { landed: null, stop: new AbortController() };

  // Fields.

  /** @param {Node} node */
  function mustBeWritable(node) {
    mustBeEnabled(node);
    if (/** @type {HTMLInputElement} */ (node).readOnly) throw new Problem("is read-only: click it, and choose from what opens");
  }

  /** @param {Node} node */
  function hasFocus(node) {
    const active = /** @type {Document | ShadowRoot} */ (node.getRootNode()).activeElement;
    return !!active && (node.contains(active) || (active.contains(node) && /** @type {HTMLElement} */ (active).isContentEditable));
  }

  /** @param {HTMLElement} field */
  function announce(field) {
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /**
   * @param {HTMLSelectElement} list
   * @param {string} text
   * @returns {HTMLOptionElement | undefined} the one whose whole label that is or, failing that, whose value
   */
  function optionOf(list, text) {
    const wanted = oneLine(text);
    const options = [...list.options].sort((a, b) => Number(a.matches(":disabled")) - Number(b.matches(":disabled")));
    return (
      options.find((option) => oneLine(option.label) === wanted) ??
      options.find((option) => oneLine(option.label).toLowerCase() === wanted.toLowerCase()) ??
      options.find((option) => option.value === text)
    );
  }

  /**
   * @param {HTMLSelectElement} list
   * @param {string} text one option or, for a list that takes several, one on each line
   */
  function optionsOf(list, text) {
    const several = list.multiple && !optionOf(list, text);
    return (several ? text.split(text.includes("\n") ? "\n" : ",").filter(Boolean) : [text]).map((name) => {
      const option = optionOf(list, name);
      if (option?.matches(":disabled") && !option.selected) throw new Problem(`has the option ${shorten(name, 100)} disabled`);
      if (option) return option;
      const labels = [...list.options].map((one) => oneLine(one.label));
      const similar = labels.filter((label) => label.toLowerCase().includes(oneLine(name).toLowerCase()));
      throw new Problem(`has no option ${shorten(name, 100)}, but has ${shorten((similar.length ? similar : labels).join(" | "), 500)}`);
    });
  }

  /** @param {HTMLOptionElement[]} options */
  const labelsText = (options) => options.map((option) => oneLine(option.label)).join(" | ");

  /** @type {Record<string, string>} */
  const examples = { date: "2024-12-31", time: "23:59", "datetime-local": "2024-12-31T23:59", month: "2024-12", week: "2024-W52", color: "#ff8800" };

  /**
   * Tries a value on a copy of the field, so that a wrong one does not clear the field itself.
   * @param {HTMLInputElement} field
   * @param {string} text
   * @returns {string} the value as the field would hold it
   */
  function normalized(field, text) {
    const copy = /** @type {HTMLInputElement} */ (field.cloneNode());
    copy.value = text.trim();
    if (field.type === "range" && (text.trim() === "" || Number(copy.value) !== Number(text))) {
      throw new Problem(`takes a number from ${field.min || 0} to ${field.max || 100}, in steps of ${field.step || 1}`, true);
    }
    const refused = field.type === "color" ? copy.value !== text.trim().toLowerCase() : copy.value === "" && text !== "";
    if (refused) throw new Problem(`takes a value such as ${examples[field.type]}`, true);
    return copy.value;
  }

  // Scrolling.

  /**
   * @param {Element} element
   * @param {boolean} sideways
   */
  function scrolls(element, sideways) {
    const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
    return room > 1 && (element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element)[sideways ? "overflowX" : "overflowY"]));
  }

  /**
   * Returns the nearest element around a node that scrolls or, failing that, the largest one inside it.
   * @param {Node} node
   * @param {boolean} sideways
   */
  function scrollerOf(node, sideways) {
    const around = pathOf(elementOf(node)).find((element) => scrolls(element, sideways));
    /** @param {Element} element */
    const area = (element) => element.clientWidth * element.clientHeight;
    return around ?? [...elementOf(node).querySelectorAll("*")].filter((element) => scrolls(element, sideways)).sort((a, b) => area(b) - area(a))[0];
  }

  const functions = {
    /**
     * Returns a point at which a click would reach the node, and scrolls if there is none in view.
     * @param {Node} node
     * @param {{scroll: boolean, enabled: boolean}} wanted scroll asks for that in any case
     */
    locate(node, wanted) {
      if (wanted.enabled) mustBeEnabled(node);
      const find = () => pointsOf(node).find((point) => reaches(node, point));
      const inView = wanted.scroll ? undefined : find();
      if (inView) return inView;
      scrollTo(node);
      const point = find();
      if (point) return point;
      const middle = pointsOf(node)[0];
      throw covered(middle ? hitAt(node, middle) : null);
    },

    /**
     * Returns the node's middle, whatever covers it.
     * @param {Node} node
     * @param {{scroll: boolean}} wanted
     */
    middle(node, wanted) {
      if (wanted.scroll) elementOf(node).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      return pointsOf(node)[0] ?? { x: innerWidth / 2, y: innerHeight / 2 };
    },

    /**
     * Turns a point of a frame into one of the document that holds the frame's element.
     * @param {HTMLElement} frame
     * @param {Point} inside
     * @param {boolean} uncovered whether a click there must reach the frame
     */
    outOfFrame(frame, inside, uncovered) {
      const box = frame.getBoundingClientRect();
      const { paddingLeft, paddingTop } = getComputedStyle(frame);
      const point = {
        x: box.left + ((frame.clientLeft + parseFloat(paddingLeft) + inside.x) * box.width) / frame.offsetWidth,
        y: box.top + ((frame.clientTop + parseFloat(paddingTop) + inside.y) * box.height) / frame.offsetHeight,
      };
      if (uncovered && hitAt(frame, point) !== frame) throw covered(hitAt(frame, point));
      return point;
    },

    /** Tells where the view is on the screen. The window's own sizes are not zoomed, and its borders are taken to be even. */
    window: () => ({ x: screenX, y: screenY, outerWidth, outerHeight, innerWidth, innerHeight, scale: devicePixelRatio }),

    /**
     * Keeps the next press, and its click, from the page unless it reaches the node. That closes the gap between the last check and the press.
     * @param {Node} node
     * @param {Point} point where the press is to be
     */
    guard(node, point) {
      guarded.stop.abort();
      mustBeEnabled(node);
      if (!reaches(node, point)) throw covered(hitAt(node, point));
      guarded = { landed: null, stop: new AbortController() };
      const state = guarded;
      /** @param {Event} event */
      function judge(event) {
        if (!event.isTrusted || !(event instanceof MouseEvent)) return;
        state.landed ??= node.isConnected && reaches(node, { x: event.clientX, y: event.clientY });
        if (state.landed) return;
        event.preventDefault();
        event.stopImmediatePropagation();
      }
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "contextmenu"]) {
        addEventListener(type, judge, { capture: true, signal: state.stop.signal });
      }
      // The page may show a menu of its own. The browser's could not be used, and would stay open.
      addEventListener("contextmenu", (event) => event.preventDefault(), { signal: state.stop.signal });
    },

    /**
     * Tells whether the press reached the node, and how far the release must be from it to reach the node too.
     * A press takes the focus from a field, whose complaint may then push the node away.
     * @param {Node} node
     * @param {Point} point
     */
    pressed(node, point) {
      const moved = node.isConnected && !reaches(node, point) ? pointsOf(node).find((other) => reaches(node, other)) : undefined;
      return { landed: !!guarded.landed, shift: moved ? { x: moved.x - point.x, y: moved.y - point.y } : { x: 0, y: 0 } };
    },

    unguard: () => guarded.stop.abort(),

    /**
     * Gives a node the keyboard, and selects a plain field's text if it is to be replaced.
     * @param {Node} node
     * @param {boolean} replace
     */
    focus(node, replace) {
      if (replace) mustBeWritable(node);
      const focusable = pathOf(node).find((at) => at.matches(usable + ", summary, [tabindex], [contenteditable]")) ?? elementOf(node);
      /** @type {HTMLElement} */ (focusable).focus();
      if (!hasFocus(focusable)) throw new Problem("does not take the keyboard: a dialog may cover it");
      if (replace && (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement)) node.select();
    },

    hasFocus,

    /** @param {HTMLElement} field */
    blur: (field) => field.blur(),

    /** @param {HTMLElement} field */
    hasText: (field) => ("value" in field ? field.value !== "" || field.matches(":invalid") : field.childNodes.length > 0),

    /**
     * Compares in the page, so that a password never leaves it.
     * @param {HTMLInputElement} field
     * @param {string} text
     */
    holdsExactly: (field, text) => field.value === text,

    /** @param {HTMLElement} field */
    holds(field) {
      if (field instanceof HTMLSelectElement) return labelsText([...field.selectedOptions]);
      const text = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : field.innerText;
      return "value" in field ? text : (field.getAttribute("aria-valuenow") ?? text);
    },

    /** @param {HTMLElement} box a check box, or the label of a hidden one */
    checked(box) {
      const field = box instanceof HTMLLabelElement ? box.control : box;
      return field instanceof HTMLInputElement ? field.checked : field?.getAttribute("aria-checked") === "true";
    },

    /**
     * Returns what holds would say after set, and changes nothing.
     * @param {HTMLSelectElement | HTMLInputElement} field
     * @param {string} text
     */
    wouldHold(field, text) {
      mustBeWritable(field);
      const path = pathOf(field);
      if (path.some((at) => at.matches("[inert]")) || (document.querySelector(":modal") && !path.some((at) => at.matches(":modal")))) {
        throw new Problem("is behind a dialog");
      }
      if (field instanceof HTMLInputElement) return normalized(field, text);
      return labelsText(optionsOf(field, text).sort((a, b) => a.index - b.index));
    },

    /**
     * Chooses options, or sets a date or the like, as their pop-ups do. Typing into those depends on the locale.
     * @param {HTMLSelectElement | HTMLInputElement} field
     * @param {string} text
     */
    set(field, text) {
      field.blur(); // that closes a pop-up which a click has opened
      field.focus();
      if (field instanceof HTMLInputElement) {
        field.value = normalized(field, text);
        return announce(field);
      }
      const chosen = optionsOf(field, text);
      if ([...field.options].every((option) => option.selected === chosen.includes(option))) return;
      field.selectedIndex = -1;
      for (const option of chosen) option.selected = true;
      announce(field);
    },

    /**
     * Scrolls by some pixels or, with none, down by most of a view.
     * @param {Node} node
     * @param {Point} by
     */
    scroll(node, by) {
      const sideways = by.y === 0 && by.x !== 0;
      const scroller = scrollerOf(node, sideways);
      if (!scroller) throw new Problem("has nothing to scroll", true);
      if (scroller !== document.scrollingElement) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
      scroller.scrollBy({ left: by.x, top: by.x || by.y ? by.y : scroller.clientHeight * 0.9, behavior: "instant" });
      const [at, most] = sideways ? [scroller.scrollLeft, scroller.scrollWidth - scroller.clientWidth] : [scroller.scrollTop, scroller.scrollHeight - scroller.clientHeight];
      return { at: Math.round(at), most };
    },

    /**
     * Has the browser lay out content that it has put off, by measuring it.
     * @param {Element} element
     */
    layOut(element) {
      for (const inner of element.querySelectorAll("*")) inner.getBoundingClientRect();
    },

    isPDF: () => document.contentType === "application/pdf",

    /** Returns, in base64, a document that a script has made, and that so never crossed the network. */
    async ownBytes() {
      const bytes = new Uint8Array(await (await fetch(location.href)).arrayBuffer());
      return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    },
  };

  return {
    /**
     * @param {keyof typeof functions} name
     * @param {Node} node
     * @param {unknown[]} args
     */
    async call(name, node, args) {
      if (!node.isConnected && name !== "pressed" && name !== "unguard") return { gone: true };
      try {
        return { value: (await Reflect.apply(functions[name], null, [node, ...args])) ?? null };
      } catch (thrown) {
        if (thrown instanceof Problem) return thrown.answer;
        throw thrown;
      }
    },
  };
})();
