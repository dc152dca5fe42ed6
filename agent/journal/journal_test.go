package journal

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/control"
	"reins/store"
	"reins/store/config"
)

// begin returns the journal of a run whose task has a title, and a way to read all its events.
func begin(t *testing.T, title string) (*Journal, func() []store.Event) {
	log, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "reins.db"), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	run, _ := new(control.Registry).Register()
	j := New(Options{
		Store: log, Control: run, Secrets: NewSecrets(config.NewSecrets(), nil), TaskID: "t", Run: 1,
		Status: func() store.Status { return store.Running }, Spec: func() ([]byte, error) { return []byte("{}"), nil },
	})
	err = j.Begin(func(src store.Source) error {
		return log.CreateTask(store.Task{ID: src.TaskID, Title: title, CreatedAt: time.Now()}, []byte("{}"), title)
	})
	if err != nil {
		t.Fatal(err)
	}
	return j, func() (events []store.Event) {
		entries, _ := log.Events(t.Context(), "t", 0, 99)
		for _, entry := range entries {
			var event store.Event
			_ = json.Unmarshal(entry.Data, &event)
			events = append(events, event)
		}
		return events
	}
}

func TestAStopIsAnnouncedFirstAndNothingFollowsTheEnding(t *testing.T) {
	j, events := begin(t, "Task")
	j.options.Control.Stop(control.StoppedBy("a test"))
	j.Note(store.Notice, "caused by the stop")
	outcome, _ := StoppedOutcome(j.options.Control)
	j.Finish(outcome, nil)
	j.Note(store.Notice, "too late")
	var got []string
	for _, event := range events()[1:] {
		got = append(got, string(event.Type)+":"+string(event.Status))
	}
	if want := "run_stopping:stopped notice:stopped run_finished:stopped"; strings.Join(got, " ") != want {
		t.Error(got)
	}
}

func TestAPasswordLeavesWhatWasLoggedBeforeItWasKnown(t *testing.T) {
	j, events := begin(t, "Log in with hunter2 as ada")
	j.RegisterPasswords([]string{"hunter2", "ada"}, 1)
	j.Note(store.Notice, "hunter2")
	if got := events()[0].Text + ", " + events()[1].Text; got != "Log in with [secret] as ada, [secret]" {
		t.Error(got)
	}
	if step := j.Secrets().MaskScriptStep(1, []byte(`{"text":"ada\tadam"}`)); string(step) != `{"text":"[secret]\tadam"}` {
		t.Errorf("a password that is too short to be looked for: %s", step)
	}
}
