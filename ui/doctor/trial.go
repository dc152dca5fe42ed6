package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/tools/builtin"
	"reins/ui/client"
	"reins/ui/doctor/target"
	"reins/ui/wire"
)

// trialGoal names no colour and no place, so that only the screen can tell them.
const trialGoal = "This is a test of your setup. The screen shows one coloured square on white. Click its middle once: nothing will change. " +
	"Then answer with the square's colour, in one English word. " +
	"Only if you are shown no picture of the screen: call windows, press the key that the window's title names, and answer that you did."

const (
	// maxReplies ends a trial that needs three, before it costs much.
	maxReplies = 12
	trialPoll  = 100 * time.Millisecond
	stopWait   = 5 * time.Second
)

// TryModel has a model do one tiny task on a private desktop, and says where that went wrong.
func TryModel(ctx context.Context, home config.Home, model string) []Finding {
	var r report
	c, err := client.Ensure(ctx, home)
	if err != nil {
		r.add("daemon", "", err.Error(), Broken)
		return r
	}
	outcome, err := runTrial(ctx, c, model)
	if err != nil {
		r.add("private desktop", "", err.Error(), Broken)
		return r
	}
	return outcome.judge()
}

func runTrial(ctx context.Context, c *client.Client, model string) (outcome trial, err error) {
	dir, err := os.MkdirTemp("", "reins-doctor-")
	if err != nil {
		return outcome, err
	}
	defer os.RemoveAll(dir)
	recordPath := filepath.Join(dir, "record.json")
	request, err := trialRequest(model, recordPath)
	if err != nil {
		return outcome, err
	}
	id, err := c.Start(ctx, request)
	if err != nil {
		return outcome, err
	}
	outcome.model = model
	outcome.task, outcome.cutShort, err = awaitTrial(ctx, c, id)
	if err != nil {
		return outcome, err
	}
	if !slices.ContainsFunc(outcome.task.Steps, func(step store.Step) bool { return step.Tool == "subtask" }) {
		return outcome, fmt.Errorf("the test's window did not open: %s", outcome.task.Detail)
	}
	outcome.window, err = target.Read(recordPath)
	return outcome, err
}

// trialRequest opens the window and hands over to the model. That is offered all
// its usual tools, so that its service must take them too.
func trialRequest(model, recordPath string) (request agent.Request, err error) {
	self, err := os.Executable()
	if err != nil {
		return request, err
	}
	quote := func(text string) []byte {
		quoted, _ := json.Marshal(text) // text cannot fail
		return quoted
	}
	source := fmt.Appendf(nil, `name: %s
steps:
  - launch: {command: %s, args: [%s, %s]}
  - wait: {for: {window: %s}, ms: 30000}
  - subtask: {goal: %s, model: %s}
`, quote("Doctor: try "+model), quote(self), target.Command, quote(recordPath), quote(target.TitlePrefix), quote(trialGoal), quote(model))
	request = agent.Request{Desktop: agent.PrivateDesktop, Dir: filepath.Dir(recordPath), Allow: []string{"input"}}
	request.Script, err = script.Parse(source, builtin.All())
	return request, err
}

// allowWindow allows the first step's launch, once. A grant would let the model start any program too.
// After a failure the request still waits, and the next poll tries again.
func allowWindow(ctx context.Context, c *client.Client, id string) {
	pending, _ := c.Approvals(ctx)
	for _, request := range pending {
		if request.TaskID == id && request.Step == 1 {
			_ = c.Answer(ctx, request.ID, wire.Answer{Decision: hitl.Once})
		}
	}
}

// awaitTrial returns the task once it has ended. cutShort says why the doctor stopped it, if it did.
func awaitTrial(ctx context.Context, c *client.Client, id string) (task store.TaskDetail, cutShort string, err error) {
	stop := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
		defer cancel()
		_, _ = c.Stop(ctx, id) // if the daemon has gone, so has the task
	}
	for poll := time.Tick(trialPoll); ; <-poll {
		task, err = c.TaskDetail(ctx, id)
		switch {
		case err != nil:
			stop()
			return task, "", err
		case !task.Status.Live():
			return task, cutShort, nil
		case cutShort != "":
		case task.Status == store.AwaitingApproval && len(task.Steps) == 1:
			allowWindow(ctx, c, id)
		case task.Status == store.AwaitingApproval:
			cutShort = "it needed your approval for: " + task.Steps[len(task.Steps)-1].Summary
			stop()
		case len(task.Replies) > maxReplies:
			cutShort = fmt.Sprintf("it had not finished after %d turns", maxReplies)
			stop()
		}
	}
}
