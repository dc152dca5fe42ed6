package scripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reins/agent/export"
	"reins/agent/planner/script"
	"reins/store/library"
	"reins/tools"
	"reins/ui/wire"
)

// Repaired works out what a repair would make of the library's script that has the very steps which the task ran. It saves nothing.
func Repaired(scripts library.Library, asked wire.ScriptRepair, registry tools.Registry) (wire.RepairedScript, error) {
	var ran script.Script
	var repair export.Repair
	if err := cmp.Or(json.Unmarshal([]byte(asked.Script), &ran), json.Unmarshal(asked.Repair, &repair)); err != nil {
		return wire.RepairedScript{}, fmt.Errorf("the script or its repair is not right: %w", err)
	}
	saved, parsed, err := withStepsOf(ran, scripts, registry)
	if err != nil || saved.Version == "" {
		return wire.RepairedScript{Name: cmp.Or(ran.Name, "Script") + ", repaired", Text: repair.Script, Diff: repair.Diff}, err
	}
	text, spliced := splice(saved.Text, parsed, repair, registry)
	if !spliced {
		text = []byte(repair.Script)
	}
	// The diff is always from the library's own text, so that it shows all that a save would change.
	return wire.RepairedScript{Name: saved.Name, Version: saved.Version, Text: string(text), Diff: udiff.Unified("script", "repaired", string(saved.Text), string(text))}, nil
}

// withStepsOf prefers the script that has the task's name. It returns no version if none has the steps.
func withStepsOf(ran script.Script, scripts library.Library, registry tools.Registry) (library.Script, script.Script, error) {
	entries, err := scripts.List()
	if at := slices.IndexFunc(entries, func(entry library.Entry) bool { return entry.Name == ran.Name }); at >= 0 {
		entries = entries[at : at+1] // a copy under another name is not meant, even if this one was edited since
	}
	for _, entry := range entries {
		saved, err := scripts.Read(entry.Name)
		if err != nil {
			continue
		}
		if parsed, err := script.Parse(saved.Text, registry); err == nil && sameSteps(parsed, ran) {
			return saved, parsed, nil
		}
	}
	return library.Script{}, script.Script{}, err
}

func sameSteps(a, b script.Script) bool {
	spelled := func(s script.Script) []byte {
		data, _ := json.Marshal(s.Rewritten(func(_ int, args json.RawMessage) json.RawMessage { return args })) // each step is JSON
		return data
	}
	return bytes.Equal(spelled(a), spelled(b))
}

// splice changes only the lines of the repaired steps, so that the person's comments and layout stay.
// It fails where the result would not be exactly the repair, as for steps that share a line.
func splice(text []byte, parsed script.Script, repair export.Repair, registry tools.Registry) (_ []byte, ok bool) {
	lines := strings.SplitAfter(strings.TrimSuffix(string(text), "\n")+"\n", "\n")
	all := parsed.All()
	want, _ := parsed.Tree() // Parse has checked it
	for _, change := range slices.Backward(repair.Changes) {
		added, err := script.Parse([]byte(change.Steps), registry)
		last := change.Position + change.Count - 1
		if err != nil || change.Position < 1 || change.Count < 1 || last > len(all) {
			return nil, false
		}
		if lines, ok = replaceItems(lines, all[change.Position-1].Line, all[last-1].Line, change.Steps); !ok {
			return nil, false
		}
		steps, _ := added.Tree()
		for i := range steps {
			steps[i] = unnumbered(steps[i])
		}
		want = replaceSteps(want, change, steps)
	}
	text = []byte(strings.Join(lines, ""))
	if len(repair.Images) > 0 {
		text, _ = withImages(text, repair.Images, registry) // Check misses the images if that failed
	}
	got, check := Check(text, registry)
	expected := parsed
	expected.SetTree(want)
	// A repair is written for a script in which {{ is a mark, and may name a secret that only its own script declares.
	sameMarks := parsed.TakesValues(script.Values{}) == got.TakesValues(script.Values{}) || !bytes.Contains(text, []byte("{{"))
	needsMore := slices.ContainsFunc(got.Names(), func(name string) bool { return !slices.Contains(parsed.Names(), name) })
	return text, check.Problem == "" && sameSteps(got, expected) && sameMarks && !needsMore
}

// unnumbered keeps a new step from being taken for one that a later change replaces.
func unnumbered(step script.Step) script.Step {
	step.Position = 0
	for _, inside := range [][]script.Step{step.Then, step.Else} {
		for i := range inside {
			inside[i] = unnumbered(inside[i])
		}
	}
	return step
}

func replaceSteps(steps []script.Step, change export.Change, added []script.Step) []script.Step {
	for i, step := range steps {
		if step.Position == change.Position {
			return slices.Concat(steps[:i], added, steps[min(i+change.Count, len(steps)):])
		}
		steps[i].Then, steps[i].Else = replaceSteps(step.Then, change, added), replaceSteps(step.Else, change, added)
	}
	return steps
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// replaceItems puts a YAML list in the place of the items of a list that begin on the lines from first to last, counted from 1.
func replaceItems(lines []string, first, last int, list string) (_ []string, ok bool) {
	if first < 1 || last < first || last > len(lines) || !strings.HasPrefix(strings.TrimSpace(lines[first-1]), "- ") {
		return nil, false
	}
	indent, end := indentOf(lines[first-1]), last
	for i := last; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" {
			continue
		}
		if indentOf(lines[i]) <= indent {
			break
		}
		end = i + 1
	}
	var added []string
	for line := range strings.Lines(list) {
		added = append(added, strings.Repeat(" ", indent)+line)
	}
	return slices.Concat(lines[:first-1], added, lines[end:]), true
}
