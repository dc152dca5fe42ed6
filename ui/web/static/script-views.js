// What the views of the Scripts page share: which one shows, their addresses, and reading the person's files.

let visit = new AbortController();

/** @param {HTMLElement} [view] none hides them all */
export function showView(view) {
  for (const other of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".script-view.card"))) other.hidden = other !== view;
}

/** Ends the last visit to a view. The signal tells the next view when the person has left it, so that a late answer draws nothing. */
export function beginVisit() {
  visit.abort();
  visit = new AbortController();
  showView();
  return visit.signal;
}

/**
 * @param {"read" | "edit" | "run" | "again" | "save" | "recording"} view
 * @param {string} subject a script's name, or a task's ID
 */
export const addressOf = (view, subject) => `#/scripts/${view}/${encodeURIComponent(subject)}`;

/**
 * The name is in the query, as a browser would resolve ".." in a path.
 * @param {string} name
 */
export const scriptPath = (name) => `script?${new URLSearchParams({ name })}`;

/** As the daemon's limit for a script or a table. */
const maxFileBytes = 8 << 20;

/**
 * Returns a file's bytes in base64. Only the daemon turns them into text, as it does for the command line.
 * @param {File} file
 * @returns {Promise<string>}
 */
export function bytesOf(file) {
  return new Promise((resolve, reject) => {
    if (file.size > maxFileBytes) return reject(new Error(`${file.name} is larger than ${maxFileBytes >> 20} MiB: split it.`));
    const reader = new FileReader();
    reader.onload = () => resolve(file.size ? String(reader.result).replace(/^.*;base64,/, "") : "");
    reader.onerror = () => reject(new Error(`${file.name} has changed or gone since you chose it: choose it again.`));
    reader.readAsDataURL(file);
  });
}

/**
 * Returns a function that runs work once the calls to it have paused, as typing does.
 * @param {() => unknown} work
 */
export function afterPause(work) {
  const pause = 300;
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, pause);
  };
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
