// Short names for the types in api.d.ts that many files use, and the types that all pages share.

type Status = store.Status;
type StepStatus = store.StepStatus;
type Usage = store.Usage;
type Task = store.Task;
type Cursor = store.Cursor;
type Screenshot = store.Screenshot;
type Step = store.Step;
type Reply = store.Reply;
type LogEvent = store.Event;
type Numbered = Omit<wire.Numbered, "event"> & { event: LogEvent };
type Decision = hitl.Decision;
type Approval = hitl.Request;
type Grant = hitl.Grant;
type DaemonStatus = wire.Status;
type StopReport = control.Report;
type Started = wire.Started;
type Gesture = agent.Gesture;
type Fleet = fleetinfo.Overview;
type FleetWorker = fleetinfo.Worker;
type FleetTask = fleetinfo.Task;

type Connection = "connected" | "lost" | "signed-out";

/** What a page does as the address changes. */
interface Page {
  /** Called at each change of address within the page, with what follows its name. The focus moves once this has resolved. */
  open?(path: string): unknown;
  close?(): void;
}
