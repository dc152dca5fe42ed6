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
  usage?: Usage;
  step?: Step;
  /** The latest picture of the screen as of this row. */
  screenshot?: Screenshot;
}
