package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"reins/control/userpath"
	"reins/store"
	"reins/store/changes"
	"reins/tools"
	"reins/ui/client"
	"reins/ui/fleet/fleetinfo"
)

const (
	// maxDiffs is how many files' diffs follow the list. The list itself is never cut.
	maxDiffs = 100
	// maxDiffLines is how much of a diff is shown of a file that was not asked for by name.
	maxDiffLines = 60
	// maxStepsNamed is how many steps an undo describes for each reason. Of the rest it gives the numbers.
	maxStepsNamed = 20
)

// listedChange is a change as `reins changes --json` prints it.
type listedChange struct {
	Path string       `json:"path"`
	Kind changes.Kind `json:"kind"`
	From string       `json:"from,omitempty"`
}

// Changes lists what waits for a task, at and below the paths if there are any; with no ID, for the latest that has any.
func (t *Terminal) Changes(ctx context.Context, id string, paths []string) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	if id, err = idOrLatestWithChanges(ctx, c, id); err != nil {
		return err
	}
	review, err := c.Changes(ctx, id)
	if err != nil {
		return err
	}
	if paths, err = fullPaths(id, paths); err != nil {
		return err
	}
	var named []string
	for _, path := range paths {
		named = append(named, changes.Spellings(path)...)
	}
	if len(named) > 0 {
		review.Changes = slices.DeleteFunc(review.Changes, func(change changes.Change) bool { return !isAmong(change, named) })
	}
	if !t.JSON {
		return t.printReview(ctx, c, id, review, named)
	}
	listed := make([]listedChange, len(review.Changes))
	for i, change := range review.Changes {
		listed[i] = listedChange{Path: change.Path, Kind: change.Kind, From: change.From}
	}
	return printJSON(t, listed)
}

// idOrLatestWithChanges also stops at a sandbox that is still at work, whose changes have not been counted yet.
func idOrLatestWithChanges(ctx context.Context, c *client.Client, id string) (string, error) {
	for page := (store.Page{Limit: 100}); id == ""; {
		tasks, err := c.Tasks(ctx, page)
		if err != nil {
			return "", err
		}
		if len(tasks) == 0 {
			break
		}
		if at := slices.IndexFunc(tasks, func(t store.Task) bool { return t.WaitingChanges > 0 || t.Sandbox && t.FinishedAt.IsZero() }); at >= 0 {
			id = tasks[at].ID
		}
		page.Before = tasks[len(tasks)-1].ID
	}
	return idOrLatest(ctx, c, id)
}

// fullPaths leaves a path of another machine's as it was typed.
func fullPaths(id string, paths []string) (full []string, err error) {
	for _, path := range paths {
		switch {
		case path == "":
			return nil, Usage(errors.New("a path is empty"))
		case fleetinfo.IsTask(id) && (strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~")):
		default:
			if path, err = filepath.Abs(userpath.Expand(path)); err != nil {
				return nil, err
			}
		}
		full = append(full, path)
	}
	return full, nil
}

func isAmong(change changes.Change, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return userpath.Within(change.Path, path) || userpath.Within(change.From, path)
	})
}

func (t *Terminal) printReview(ctx context.Context, c *client.Client, id string, review changes.Review, named []string) error {
	switch {
	case len(review.Changes) == 0 && len(named) > 0:
		t.printStatus("No change waits there.")
		return nil
	case len(review.Changes) == 0:
		t.printStatus("No changes wait.")
		return nil
	}
	for _, change := range review.Changes {
		t.printResult("%s", describeChange(change))
	}
	if err := t.printDiffs(ctx, c, id, review.Changes, named); err != nil {
		return err
	}
	// The counts come last, where they are still in sight after a long list.
	t.printStatus("\n%s.", countKinds(review.Changes))
	if review.Live {
		t.printStatus("The task is still running, so there may be more.")
	} else {
		t.printStatus("Apply with: reins keep %s [PATH...]\nDrop with:  reins discard %[1]s", id)
	}
	return nil
}

// describeChange is one line, whatever the names hold.
func describeChange(change changes.Change) string {
	line := showPath(change.Path)
	if change.Folder {
		line += string(filepath.Separator)
	}
	if change.From != "" {
		line = showPath(change.From) + " -> " + line
	}
	if change.Note != "" {
		line += "  (" + tools.Line(change.Note) + ")"
	}
	if change.Conflict != "" {
		line += "  (conflict: " + tools.Line(change.Conflict) + ")"
	}
	return fmt.Sprintf("%-7s  %s", tools.Line(string(change.Kind)), line)
}

// showPath quotes a name that could pass for more than a name.
func showPath(path string) string {
	if tools.Line(path) != path || strings.Contains(path, " -> ") || strings.Contains(path, "  ") || strings.HasSuffix(path, " ") {
		return tools.Quote(path)
	}
	return path
}

func countKinds(all []changes.Change) string {
	counts, conflicts := map[changes.Kind]int{}, 0
	for _, change := range all {
		counts[change.Kind]++
		if change.Conflict != "" {
			conflicts++
		}
	}
	var parts []string
	for _, kind := range changes.Kinds() {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	text := count(len(all), "change") + ": " + strings.Join(parts, ", ")
	if conflicts > 0 {
		text += "; " + count(conflicts, "conflict")
	}
	return text
}

// printDiffs shows a deleted file's text only if it was asked for by name.
func (t *Terminal) printDiffs(ctx context.Context, c *client.Client, id string, all []changes.Change, named []string) error {
	asked := 0
	for _, change := range all {
		whole := slices.Contains(named, change.Path)
		if change.Folder || change.Kind == changes.Renamed || change.Kind == changes.Deleted && !whole {
			continue
		}
		asked++
		if asked > maxDiffs && !whole {
			continue
		}
		diff, err := c.Diff(ctx, id, change.Path)
		// A running task may have taken the change back, and a name that is not UTF-8 cannot be asked for.
		if refusal, refused := errors.AsType[*client.Refusal](err); refused && refusal.Status == http.StatusBadRequest {
			continue
		}
		if err != nil {
			return err
		}
		t.printDiff(diff, whole)
	}
	if asked > maxDiffs {
		t.printStatus("\nDiffs are shown for the first %d files. For others: reins changes %s PATH...", maxDiffs, id)
	}
	return nil
}

// printDiff indents each row, so that no text of the file's can pass for a line of the list.
func (t *Terminal) printDiff(diff changes.Diff, whole bool) {
	_, hunks, found := strings.Cut(diff.Text, "\n@@")
	if !found {
		return
	}
	lines := strings.Split("@@"+strings.TrimSuffix(hunks, "\n"), "\n")
	if left := len(lines) - maxDiffLines; left > 0 && !whole {
		lines = append(lines[:maxDiffLines], "["+count(left, "more line")+": name this file to see all]")
	}
	t.printResult("\n%s\n%s", showPath(diff.Path), screenOf(t.Out).indent("    ", tools.Visible(strings.Join(lines, "\n"))))
}

// Keep applies a task's changes at and below the paths, or all if there are none.
func (t *Terminal) Keep(ctx context.Context, id string, paths []string) error {
	paths, err := fullPaths(id, paths)
	if err != nil {
		return err
	}
	return t.reportOn(ctx, id, changes.Kept, "No changes wait.", func(c *client.Client) (changes.Report, error) { return c.Keep(ctx, id, paths) })
}

// Discard drops all that waits for a task.
func (t *Terminal) Discard(ctx context.Context, id string) error {
	return t.reportOn(ctx, id, changes.Discarded, "No changes wait.", func(c *client.Client) (changes.Report, error) { return c.Discard(ctx, id) })
}

// Undo takes back what was kept for a task, and what its file tools wrote.
func (t *Terminal) Undo(ctx context.Context, id string) error {
	return t.reportOn(ctx, id, changes.Undone, "There is no file to put back.", func(c *client.Client) (changes.Report, error) { return c.Undo(ctx, id) })
}

// reportOn exits with 1 if anything was left alone.
func (t *Terminal) reportOn(ctx context.Context, id string, verb changes.Verb, nothing string, work func(*client.Client) (changes.Report, error)) error {
	c, err := client.Ensure(ctx, t.Home)
	if err != nil {
		return err
	}
	report, err := work(c)
	switch {
	case err != nil:
		return err
	case t.JSON:
		err = printJSON(t, report)
	case report.Done == 0 && len(report.Conflicts) == 0:
		t.printResult("%s", nothing)
	default:
		t.printConflicts(report.Conflicts)
		t.printResult("%s", report.Summary(verb))
	}
	if !t.JSON {
		t.printIrreversible(report.Irreversible)
		t.printWaiting(store.Task{ID: id, WaitingChanges: report.Waiting})
	}
	if err == nil && len(report.Conflicts) > 0 {
		return &Exit{Code: ExitFailed}
	}
	return err
}

func (t *Terminal) printConflicts(conflicts []changes.Conflict) {
	for _, conflict := range conflicts {
		t.printResult("conflict  %s: %s", showPath(conflict.Path), tools.Line(conflict.Reason))
		if conflict.Copy != "" {
			t.printResult("          The other version is %s", showPath(conflict.Copy))
		}
	}
}

func (t *Terminal) printIrreversible(steps []changes.Irreversible) {
	var reasons []string
	byReason := map[string][]changes.Irreversible{}
	for _, step := range steps {
		if byReason[step.Reason] == nil {
			reasons = append(reasons, step.Reason)
		}
		byReason[step.Reason] = append(byReason[step.Reason], step)
	}
	for _, reason := range reasons {
		t.printResult("Cannot be taken back, as %s:", tools.Line(reason))
		steps := byReason[reason]
		for _, step := range steps[:min(len(steps), maxStepsNamed)] {
			t.printResult("%4d  %s", step.Step, tools.Line(step.Summary))
		}
		if rest := steps[min(len(steps), maxStepsNamed):]; len(rest) > 0 {
			t.printResult("      and %s up to step %d; --json lists them all", count(len(rest), "more step"), rest[len(rest)-1].Step)
		}
	}
}

// printWaiting says that changes wait, if any do.
func (t *Terminal) printWaiting(task store.Task) {
	if task.WaitingChanges > 0 {
		t.printStatus("%s", describeWaiting(task))
	}
}

func describeWaiting(task store.Task) string {
	return fmt.Sprintf("%s waiting: `reins changes %s` lists, `reins keep %[2]s` applies, `reins discard %[2]s` drops.", count(task.WaitingChanges, "change"), task.ID)
}

// printWhatWaits is for the end of a run.
func (t *Terminal) printWhatWaits(ctx context.Context, c *client.Client, id string) {
	// If the daemon has shut down, `reins ls` says it later.
	if task, err := c.Task(context.WithoutCancel(ctx), id); err == nil {
		t.printWaiting(task)
	}
}
