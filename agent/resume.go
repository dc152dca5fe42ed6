package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reins/agent/planner/script"
	"reins/store"
	"reins/store/redact"
)

// What a person can say about the step or the row at which a script ended.
const (
	retry = "retry"
	skip  = "skip"
)

// continueScript plans the run that carries a script on, and returns how the log is to begin it.
func (r *Runner) continueScript(request Request, past store.TaskDetail, followUp FollowUp) (p *plan, begin store.FollowUp, err error) {
	switch {
	case followUp.Text != "" || request.Rows == nil && followUp.Step != retry && followUp.Step != skip:
		return nil, begin, refuse(Invalid, "a script takes no message: carry it on with `reins say %s --step retry` or `--step skip`, or in the API with \"step\"", past.ID)
	case past.Status == store.Completed:
		return nil, begin, refuse(NotNow, "the script has run to its end")
	case request.Rows == nil && r.lostDesktop(request, past):
		return nil, begin, refuse(NotNow, "the script's private desktop ended with it: run it again from the start")
	case followUp.Again != nil && request.Rows == nil:
		return nil, begin, refuse(Invalid, "only a script that runs over rows can be given again")
	}
	cursor := script.Start(request.Values)
	if past.Cursor != nil {
		cursor = *past.Cursor
	}
	if request.Rows == nil {
		cursor, begin.Message, err = continueSteps(cursor, followUp.Step, request.Script)
	} else {
		cursor, begin.Message, err = continueRows(cursor, followUp)
	}
	if err != nil {
		return nil, begin, err
	}
	earlier := earlierRuns{cursor: &cursor, source: request.Script, steps: past.Steps}
	request.Output = cmp.Or(followUp.Output, request.Output)
	if again := followUp.Again; again != nil {
		err = checkRowsBehind(request.Rows, again.Rows, cursor.Row-1)
		request.Script, request.Values = again.Script, again.Values
	}
	request.Set = withSecrets(request, followUp.Secrets)
	if followUp.Again == nil {
		err = checkNothingMasked(request, cursor)
	}
	if err != nil {
		return nil, begin, err
	}
	if p, err = r.planScript(request, earlier); err != nil {
		return nil, begin, err
	}
	begin.Cursor = &cursor
	if followUp.Again != nil || followUp.Output != "" {
		begin.RowCount = len(request.Rows)
		begin.Spec, err = p.spec()
	}
	return p, begin, err
}

// lostDesktop reports whether a script has worked on a private desktop, which has ended with its run.
// In a sandbox, commands get none unless the task asked for it.
func (r *Runner) lostDesktop(request Request, past store.TaskDetail) bool {
	if !request.Sandbox || request.Layout.Desktop {
		return past.Desktop == PrivateDesktop
	}
	all := r.options.Tools.All()
	return slices.ContainsFunc(past.Steps, func(step store.Step) bool { return all.NeedsDesktop(step.Tool, step.Args, false) })
}

// withSecrets returns a request's values, and those of the given ones that are its secrets, or that the log has masked.
func withSecrets(request Request, given map[string]script.Text) map[string]script.Text {
	values := map[string]script.Text{}
	maps.Copy(values, request.Set)
	notKept := slices.Clone(request.Secrets)
	for name, value := range request.Set {
		if isMasked(value) {
			notKept = append(notKept, name)
		}
	}
	for name, value := range given {
		for _, secret := range notKept {
			if script.Variable(secret) == script.Variable(name) {
				values[secret] = value
			}
		}
	}
	return values
}

// continueSteps returns where a script with no table goes on, and words for that.
func continueSteps(cursor store.Cursor, choice string, source script.Script) (store.Cursor, string, error) {
	steps := len(source.All())
	// A step that was never tried is not skipped: the person meant one that is behind them already.
	skips := choice == skip && cursor.Tried
	if skips {
		cursor = source.SkipStep(cursor)
	}
	switch {
	case cursor.SentUnknown:
		return cursor, "", refuse(NotNow, "reins ended in the middle of step %d, and how much of it was sent is not known: finish it by hand, and skip it", cursor.Step)
	case cursor.Step > steps && skips:
		return cursor, "Skip the last step", nil
	case cursor.Step > steps:
		return cursor, "No step is left", nil
	case cursor.Sent > 0:
		return cursor, fmt.Sprintf("Continue in step %d, after what was sent", cursor.Step), nil
	}
	return cursor, fmt.Sprintf("Continue from step %d", cursor.Step), nil
}

// continueRows is continueSteps for a table, which always goes on at the start of a row.
func continueRows(cursor store.Cursor, followUp FollowUp) (store.Cursor, string, error) {
	switch {
	case followUp.Step != "" || !slices.Contains([]string{"", retry, skip}, followUp.Row):
		return cursor, "", refuse(Invalid, "this script runs over rows: carry it on with `reins run --continue ID` and `--row retry` or `--row skip`, or in the API with \"row\"")
	case cursor.Tried && followUp.Row == skip:
		return script.SkipRow(cursor), fmt.Sprintf("Skip row %d, and go on", cursor.Row), nil
	case cursor.HalfDone && followUp.Row == "":
		return cursor, "", refuse(NotNow, `row %d is half done: say whether to "retry" it from its first step, or to "skip" it`, cursor.Row)
	case cursor.HalfDone:
		return script.RestartRow(cursor), fmt.Sprintf("Do row %d again, and go on", cursor.Row), nil
	}
	return script.RestartRow(cursor), fmt.Sprintf("Continue from row %d", cursor.Row), nil
}

// checkRowsBehind makes sure that a table that is given again has the rows that are done, as far as the log has kept them.
func checkRowsBehind(logged, given script.RowList, done int) error {
	for i, row := range logged[:min(done, len(logged))] {
		same := i < len(given)
		for name, value := range row {
			same = same && (value == given[i][name] || isMasked(value))
		}
		if !same {
			return refuse(Invalid, "row %d is not what it was when it was entered: rows may be changed only from row %d on", i+1, done+1)
		}
	}
	return nil
}

func isMasked(value script.Text) bool { return strings.Contains(string(value), redact.Mark) }

// checkNothingMasked keeps the log's stand-in for a password from being typed or written.
func checkNothingMasked(request Request, cursor store.Cursor) error {
	rows := request.Rows
	if rows != nil {
		rows = rows[min(cursor.Row-1, len(rows)):]
	}
	// One secret given for all rows must not take the place of each row's own.
	masked := len(rows) > 0 && len(request.SecretColumns) > 0
	for _, step := range request.StepsFrom(cursor.Step) {
		masked = masked || bytes.Contains(step.Args, []byte(redact.Mark))
	}
	for _, values := range append(slices.Clip(rows), request.Set, request.Defaults()) {
		masked = masked || slices.ContainsFunc(slices.Collect(maps.Values(values)), isMasked)
	}
	cure := "run the script again, with the password under secrets"
	if rows != nil {
		cure = "give --script and --each again"
	}
	if masked {
		return &Refusal{Kind: NotNow, Err: errors.New("what is left holds a password, which the log does not keep: " + cure)}
	}
	return nil
}
