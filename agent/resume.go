package agent

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"reins/agent/planner/script"
	"reins/store"
)

// continueScript plans the run that carries a script on, and returns words for where it begins.
func (r *Runner) continueScript(next *run, request Request, past store.TaskDetail, followUp FollowUp) (message string, err error) {
	switch {
	case followUp.Text != "" || request.Rows == nil && followUp.Step != "retry" && followUp.Step != "skip":
		return "", refuse(Invalid, `a script takes no message: send {"step":"retry"} or {"step":"skip"} to carry on`)
	case past.Status == store.Completed:
		return "", refuse(NotNow, "the script has run to its end")
	case past.Desktop == PrivateDesktop && request.Rows == nil:
		return "", refuse(NotNow, "the script's private desktop ended with it: run it again from the start")
	case followUp.Again != nil && request.Rows == nil:
		return "", refuse(Invalid, "only a script that runs over rows can be given again")
	}
	var done int
	if request.Rows == nil {
		done, message = stepsDone(past, followUp.Step == "retry", len(request.Steps))
	} else if done, message, err = continueRows(&request, past, followUp); err != nil {
		return "", err
	}
	request.Set = maps.Clone(request.Set)
	for name, value := range followUp.Secrets {
		for _, secret := range request.Secrets {
			if script.Variable(secret) == script.Variable(name) {
				request.Set = setValue(request.Set, secret, value)
			}
		}
	}
	if followUp.Again == nil {
		err = checkNothingHidden(request, done)
	}
	if err == nil {
		next.plan, err = r.prepare(request, done)
	}
	if err == nil && followUp.Again != nil {
		err = r.respecify(next)
	}
	return message, err
}

func setValue(values map[string]script.Text, name string, value script.Text) map[string]script.Text {
	if values == nil {
		values = map[string]script.Text{}
	}
	values[name] = value
	return values
}

func stepsDone(past store.TaskDetail, retry bool, steps int) (done int, message string) {
	if own := slices.DeleteFunc(slices.Clone(past.Steps), func(step store.Step) bool { return step.Depth > 0 }); len(own) > 0 {
		last := own[len(own)-1]
		if done = last.Position; last.Status != store.StepOK && retry {
			done--
		}
	}
	if done == steps {
		return done, "Skip the last step"
	}
	return done, fmt.Sprintf("Continue from step %d", done+1)
}

// continueRows returns how many steps, counted through all the rows, are behind it.
func continueRows(request *Request, past store.TaskDetail, followUp FollowUp) (done int, message string, err error) {
	var last store.Row
	if len(past.Rows) > 0 {
		last = past.Rows[len(past.Rows)-1]
	}
	rows := last.N
	switch halfDone := last.N > 0 && last.Status != store.StepOK; {
	case followUp.Step != "" || followUp.Row != "" && followUp.Row != "retry" && followUp.Row != "skip":
		return 0, "", refuse(Invalid, `this script runs over rows: send {"row":"retry"} or {"row":"skip"} to carry on`)
	case halfDone && followUp.Row == "":
		return 0, "", refuse(NotNow, `row %d is half done: say whether to "retry" it from its first step, or to "skip" it`, last.N)
	case halfDone && followUp.Row == "retry":
		rows, message = rows-1, fmt.Sprintf("Do row %d again, and go on", last.N)
	case halfDone:
		message = fmt.Sprintf("Skip row %d, and go on", last.N)
	default:
		message = fmt.Sprintf("Continue from row %d", last.N+1)
	}
	if again := followUp.Again; again != nil {
		for i := range rows {
			if i >= len(again.Rows) || !sameRow(request.Rows[i], again.Rows[i]) {
				return 0, "", refuse(Invalid, "row %d is not what it was when it was entered: rows may be changed only from row %d on", i+1, rows+1)
			}
		}
		request.Script, request.Values = again.Script, again.Values
	}
	return rows * len(request.Steps), message, nil
}

// sameRow compares all that the log has kept of a row.
func sameRow(logged, given map[string]script.Text) bool {
	for name, value := range logged {
		if value != given[name] && !bytes.Contains([]byte(value), []byte(store.Hidden)) {
			return false
		}
	}
	return true
}

// checkNothingHidden keeps the log's stand-in for a password from being typed.
func checkNothingHidden(request Request, done int) error {
	steps, rows := request.Steps, request.Rows
	if rows == nil {
		steps = steps[done:]
	} else {
		rows = rows[done/len(steps):]
	}
	hidden := false
	for _, step := range steps {
		hidden = hidden || bytes.Contains(step, []byte(store.Hidden))
	}
	for _, values := range append(slices.Clip(rows), request.Set, request.Defaults()) {
		for _, value := range values {
			hidden = hidden || bytes.Contains([]byte(value), []byte(store.Hidden))
		}
	}
	switch {
	case hidden && rows != nil:
		return refuse(NotNow, "what is left holds a password, which the log does not keep: give --script and --each again")
	case hidden:
		return refuse(NotNow, "what is left holds a password, which the log does not keep: run the script again, with the password under secrets")
	}
	return nil
}
