// The API's answers, as the dashboard reads them.

type Status = "queued" | "running" | "paused" | "awaiting_approval" | "completed" | "needs_input" | "failed" | "stopped";
type StepStatus = "running" | "ok" | "error" | "denied" | "cancelled";

interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
}

interface Task {
  id: string;
  title: string;
  status: Status;
  reason: string;
  detail?: string;
  model?: string;
  desktop: "main" | "private";
  run: number;
  row_count?: number;
  cursor?: Cursor;
  created_at: string;
}

/** Where a script stands. */
interface Cursor {
  row?: number;
  step: number;
  tried?: boolean;
  sent?: number;
  sent_unknown?: boolean;
  half_done?: boolean;
}

interface Screenshot {
  id: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Step {
  n: number;
  position?: number;
  row?: number;
  ends_row?: boolean;
  depth?: number;
  tool: string;
  summary: string;
  /** All of the description, where the summary had to be cut. */
  action?: string;
  status: StepStatus;
  output?: string;
  error?: string;
  target?: { x: number; y: number };
  screenshot?: Screenshot;
  started_at: string;
  finished_at?: string;
}

interface Reply {
  n: number;
  status: StepStatus;
  text: string;
  usage: Usage;
}

interface LogEvent {
  type: string;
  task_id: string;
  run?: number;
  at: string;
  status?: Status;
  reason?: string;
  text?: string;
  step?: Step;
  reply?: Reply;
  approval?: { scope: string; also?: string[]; decision?: Decision | "withdrawn" };
  screenshot?: Screenshot;
}

interface Numbered {
  id: number;
  event: LogEvent;
}

type Decision = "once" | "task" | "deny";

interface Approval {
  id: string;
  task_id: string;
  task: string;
  desktop: string;
  scope: string;
  worker?: string;
  also?: string[];
  /** Only a worker of an older version sets it. */
  whole?: boolean;
  action: string;
  window?: string;
  app?: string;
  reason?: string;
  warning: string;
  after_stop?: boolean;
  picture?: { screenshot: number; screen_width: number; area: [number, number, number, number]; target?: [number, number] };
}

interface Grant {
  task_id: string;
  scope: string;
}

interface DaemonStatus {
  hotkey: string;
  fleet?: string;
  mcp_stopped?: boolean;
  desktop_problem?: string;
  private_problem?: string;
}

interface StopReport {
  unconfirmed?: string[];
}

interface Fleet {
  name: string;
  problem?: string;
  suspended?: boolean;
  unconfirmed?: string[];
  workers: FleetWorker[];
  tasks: FleetTask[];
}

interface FleetWorker {
  name: string;
  state: "idle" | "busy" | "suspended" | "offline";
  labels?: string[];
  problem?: string;
}

interface FleetTask {
  id: string;
  title: string;
  status: Status;
  detail?: string;
  owner: string;
  on: string;
  worker?: string;
  step?: string;
  yours: boolean;
}

interface Provider {
  id: string;
  name: string;
  needs_key: boolean;
  models: string[];
  key?: string;
  problem?: string;
}

interface Providers {
  default: string;
  configured?: boolean;
  providers: Provider[];
}

interface Started {
  id: string;
}

type Connection = "connected" | "lost" | "signed-out";

interface Gesture {
  kind: "move" | "down" | "up" | "scroll" | "key" | "text";
  x?: number;
  y?: number;
  button?: number;
  dx?: number;
  dy?: number;
  text?: string;
}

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
