package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// logWork gives a task an answer and steps.
func logWork(s *Store, id, answer string, steps ...Step) error {
	src, reply := Source{TaskID: id, Run: 1}, Reply{N: 1, Run: 1, Text: answer}
	return s.write(func(b *batch) {
		b.exec(`INSERT INTO task_replies (task_id, n, run, status) VALUES (?, 1, 1, '')`, id)
		b.finishReply(src, reply)
		for n, step := range steps {
			b.exec(`INSERT INTO task_steps (task_id, n, run, reply, position, row, ends_row, depth, tool, status, started_at, args, summary, action, output, error)
				VALUES (?, ?, 1, 0, 0, 0, 0, 0, '', 'ok', 0, '{}', ?, ?, ?, ?)`, id, n, step.Summary, step.Action, step.Output, step.Error)
		}
	})
}

func TestSearchFindsWordsInAllOfATasksText(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "log.db"))
	create(t, s, "a", "Quarterly zebrafish report")
	create(t, s, "b", "Another report")
	must(t, logWork(s, "b", "The total is ÜBER 9000.", Step{Summary: "Type hunter2-secret", Action: "whole action", Output: "nul\x00printed", Error: "broke"}))
	must(t, s.AddMessage(Event{TaskID: "a", Run: 1, Text: strings.Repeat("long ", 2000) + "tail"}))
	must(t, s.FinishRun(Source{TaskID: "a", Run: 1}, Ending{Outcome: Outcome{Status: Failed, Detail: "no window"}}))
	found := func(search string) (ids string) {
		tasks, err := s.Tasks(t.Context(), Page{Limit: 9, Search: search})
		must(t, err)
		for _, task := range tasks {
			ids += task.ID
		}
		return ids
	}
	for search, want := range map[string]string{
		"quarterly report": "a", " REPORT\tquarter ": "a", `"quarterly report"`: "a", "report": "ba", " ": "ba", "quarterly another": "",
		"über another": "b", "whole broke": "b", "printed": "b", "hunter2": "b", "tail window": "a", "%": "", "_": "",
	} {
		if got := found(search); got != want {
			t.Errorf("%q found %q, not %q", search, got, want)
		}
	}
	must(t, s.Scrub("b", []string{"hunter2-secret"}, []byte("{}")))
	if got := found("hunter2"); got != "" {
		t.Errorf("a secret found %q", got)
	}
}

// BenchmarkHistory has 10,000 tasks, each with an answer and ten steps.
func BenchmarkHistory(b *testing.B) {
	s, err := Open(b.Context(), filepath.Join(b.TempDir(), "log.db"), Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	steps := make([]Step, 10)
	for i := range steps {
		steps[i] = Step{Summary: "Click the button Save in Invoices", Output: "The window Invoices now shows a dialog with 3 buttons"}
	}
	for i := range 10_000 {
		id := fmt.Sprint(i)
		if err := errors.Join(s.CreateTask(Task{ID: id, Title: "Enter invoice " + id}, []byte("{}"), ""), logWork(s, id, "It is entered.", steps...)); err != nil {
			b.Fatal(err)
		}
	}
	for name, search := range map[string]string{"open": "", "common-words": "invoice dialog", "no-match": "quarterly report"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := s.Tasks(b.Context(), Page{Limit: 50, Search: search}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
