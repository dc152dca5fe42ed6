// The types of the settings page.

/** One line of a list in the settings. */
interface SettingsEntry {
  name: string;
  /** Changes when the actions have to be made anew. */
  version?: string;
  /** A word or two on its state, and the status whose colour that takes. */
  state?: [words: string, tone: Status];
  detail?: string;
  actions?: Record<string, () => unknown>;
}
