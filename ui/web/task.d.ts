// The types of a task's page.

/** One line of a task's timeline. */
interface Row {
  kind: "message" | "reply" | "step" | "note" | "end";
  text: string;
  /** How many subtasks it lies in. */
  depth: number;
  /** A step's result, or why a run ended. */
  detail: string;
  status: Status | StepStatus | "";
  at: string;
  until?: string;
  /** How many milliseconds of a step went by waiting for the person. */
  waited: number;
  /** What reins last said of a step or a reply that is under way, such as that the model is silent. */
  notice: string;
  usage?: Usage;
  step?: Step;
  /** The latest picture of the screen as of this row. */
  screenshot?: Screenshot;
}

/** As much of a token of the library marked as markdown.js reads. */
interface MarkdownToken {
  type: string;
  raw: string;
  text?: string;
  tokens?: MarkdownToken[];
  items?: MarkdownToken[];
  block?: boolean;
  checked?: boolean;
  ordered?: boolean;
  start?: number | "";
  href?: string;
  autolink?: boolean;
  header?: MarkdownCell[];
  rows?: MarkdownCell[][];
}

interface MarkdownCell {
  tokens: MarkdownToken[];
  align: "left" | "center" | "right" | null;
}
