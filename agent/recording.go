package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"reins/agent/record"
	"reins/control"
	"reins/store"
	"reins/tools/desktop/intake"
	"reins/tools/desktops"
	"reins/tools/desktops/login"
)

// DeskToRecord returns the desktop that a recording is asked for, if the person may record it now. from is the display of the command that asks.
func (r *Runner) DeskToRecord(ctx context.Context, request record.Request, from login.Display) (desk record.Desk, err error) {
	if request.Task == "" {
		desk, err = r.personsDeskToRecord(ctx, from)
	} else {
		desk, err = r.privateDeskToRecord(ctx, request.Task)
	}
	if err != nil {
		return desk, err
	}
	desk.Command = request.PID
	if err := desk.Check(); err != nil {
		return desk, &Refusal{Kind: NotNow, Err: err}
	}
	// A recording hears all that the person types, so it must be their own doing.
	if slices.Contains(intake.Ancestors(request.PID), os.Getpid()) {
		return desk, refuse(NotNow, "a task cannot start a recording, and this command was started by one")
	}
	for _, live := range r.Overview() {
		if live.Status == store.Running {
			return desk, refuse(NotNow, "a task cannot start a recording, so none starts while one runs: wait for task %s, or pause it with `reins pause`", live.TaskID)
		}
	}
	return desk, nil
}

func (r *Runner) personsDeskToRecord(ctx context.Context, from login.Display) (record.Desk, error) {
	desk, err := control.Abandonable(ctx, r.options.Desktops.Person)
	if err != nil {
		return record.Desk{}, &Refusal{Kind: NotNow, Err: fmt.Errorf("there is no desktop to record: %w", err)}
	}
	if err := desktops.CheckSameDesktop(from); err != nil {
		return record.Desk{}, &Refusal{Kind: NotNow, Err: err}
	}
	return record.Desk{Desktop: desk.Seat.Desktop(), Access: desk.Access, Problem: func() error {
		if desk.Seat.Locked() {
			return record.ErrLocked
		}
		return nil
	}}, nil
}

func (r *Runner) privateDeskToRecord(ctx context.Context, id string) (record.Desk, error) {
	desk, err := r.privateDesk(ctx, id)
	if err != nil {
		return record.Desk{}, err
	}
	if !desk.isFree() {
		return record.Desk{}, refuse(NotNow, "pause the task, and take over its desktop, before you record there")
	}
	return record.Desk{Desktop: desk.session.Desktop(), Access: desk.session.Access(), Private: true, Problem: func() error {
		if !desk.isFree() || desk.life.Err() != nil {
			return errors.New("the task has taken its desktop back")
		}
		return nil
	}}, nil
}
