// Runs before a page's own scripts and in their world, as only there can it see their timers.
// It tells whether the page is still working on the last input. A page that meddles with it only changes how long it is waited for.
(() => {
  const { setTimeout: start, clearTimeout: clear, requestAnimationFrame: nextFrame, MutationObserver: Observer } = window;
  const now = performance.now.bind(performance);
  const key = Symbol.for("reins.busy");
  // A longer timer is no reaction to input, and a longer chain of timers is a clock.
  const longestDelay = 750;
  const longestChain = 3;

  /** @type {Map<number | undefined, number>} when each timer that is waited for is due */
  const timers = new Map();
  /** How many timers lie between the last input and the code that is running. */
  let chain = 0;
  let lastInput = -Infinity;
  let changed = false;

  const observer = new Observer(() => {
    changed = true;
    observer.disconnect();
  });
  const observe = () => observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  for (const type of ["pointerdown", "pointerover", "keydown", "input", "change", "scroll", "drop"]) {
    addEventListener(type, () => (lastInput = now()), { capture: true, passive: true });
  }

  /** @type {HTMLInputElement[]} the fields that the browser's own checks have refused since the last question */
  let refused = [];
  addEventListener("invalid", (event) => refused.push(/** @type {HTMLInputElement} */ (event.target)), true);

  /** Returns what the browser says in a bubble, which is no part of the page, of the field that kept a form from being sent. */
  function complaint() {
    const field = refused.find((one) => one === document.activeElement);
    refused = [];
    return field ? `${field.labels?.[0]?.innerText.trim().split("\n")[0] || field.ariaLabel || field.name}: ${field.validationMessage}` : "";
  }

  window.setTimeout = new Proxy(start, {
    apply(_, __, [callback, delay, ...rest]) {
      if (typeof callback !== "function") return start(callback, delay, ...rest);
      const link = now() - lastInput < 2 * longestDelay ? chain + 1 : Infinity;
      const id = start(() => {
        timers.delete(id);
        chain = link;
        try {
          callback.apply(window, rest);
        } finally {
          chain = 0;
        }
      }, delay);
      if (link <= longestChain && !(delay > longestDelay)) timers.set(id, now() + (Number(delay) || 0));
      return id;
    },
  });
  window.clearTimeout = new Proxy(clear, {
    apply(_, __, [id]) {
      timers.delete(id);
      clear(id);
    },
  });

  /** @param {Animation} animation */
  function endsSoon(animation) {
    return animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= longestDelay;
  }

  /** @returns {Promise<{timers: boolean, moving: boolean, complaint: string}>} after the next frame has been drawn */
  async function busy() {
    changed = false;
    observe();
    await new Promise((drawn) => {
      nextFrame(() => start(drawn));
      start(drawn, 50); // a frame that is out of view is never drawn
    });
    observer.disconnect();
    // clearInterval cancels a timer too, and is not watched.
    for (const [id, due] of timers) if (now() > due + longestDelay) timers.delete(id);
    return { timers: timers.size > 0, moving: changed || document.getAnimations().some(endsSoon), complaint: complaint() };
  }

  /** @returns {ReturnType<typeof busy>} for this frame, and those inside it that it may look into */
  async function anyBusy() {
    const asked = [busy()];
    for (let i = 0; i < window.length; i++) {
      try {
        asked.push(Promise.race([Reflect.get(window[i] ?? {}, key)(), new Promise((gone) => start(gone, 100))]));
      } catch {
        // It has another origin.
      }
    }
    const all = await Promise.all(asked);
    return { timers: all.some((one) => one?.timers), moving: all.some((one) => one?.moving), complaint: all.find((one) => one?.complaint)?.complaint ?? "" };
  }

  Object.defineProperty(window, key, { value: anyBusy });
})();
