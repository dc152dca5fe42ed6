package scripts

import (
	"maps"
	"slices"
	"strings"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/store"
	"reins/store/redact"
	"reins/tools"
	"reins/ui/wire"
)

// longestValue is how much of a value the list of rows shows.
const longestValue = 80

// RowResults returns what has become of each row of a task's table. begun are those that the log has a step for.
func RowResults(task store.Task, request agent.Request, begun []store.RowEnd) []wire.RowResult {
	secret := request.Columns(request.Set).Secret
	results := make([]wire.RowResult, len(request.Rows))
	for i, row := range request.Rows {
		results[i] = wire.RowResult{N: i + 1, Outcome: wire.RowWaiting, Values: describeValues(row, secret)}
	}
	for _, row := range begun {
		if row.N <= len(results) {
			results[row.N-1].Outcome, results[row.N-1].Error = outcomeOf(row.Row, task.Cursor), row.Error
		}
	}
	return results
}

func outcomeOf(row store.Row, cursor *store.Cursor) wire.RowOutcome {
	switch {
	case row.Status == store.StepOK:
		return wire.RowDone
	case row.Status == store.StepRunning:
		return wire.RowRunning
	case cursor != nil && cursor.Row > row.N:
		return wire.RowSkipped
	case row.Status == store.StepError:
		return wire.RowFailed
	}
	return wire.RowStopped
}

func describeValues(row map[string]script.Text, secret []string) string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(row)) {
		value := tools.Shorten(string(row[name]), longestValue)
		if slices.Contains(secret, script.Fold(name)) {
			value = redact.Mark
		}
		values = append(values, name+": "+value)
	}
	return strings.Join(values, " · ")
}

// PageOf cuts a page out of all the rows or, if troubled is set, out of those that went wrong.
func PageOf(results []wire.RowResult, offset, limit int, troubled bool) wire.RowPage {
	page := wire.RowPage{Rows: []wire.RowResult{}, Counts: map[wire.RowOutcome]int{}}
	for _, row := range results {
		page.Counts[row.Outcome]++
		if troubled && !slices.Contains([]wire.RowOutcome{wire.RowFailed, wire.RowStopped, wire.RowSkipped}, row.Outcome) {
			continue
		}
		if page.Matching >= offset && len(page.Rows) < limit {
			page.Rows = append(page.Rows, row)
		}
		page.Matching++
	}
	return page
}
