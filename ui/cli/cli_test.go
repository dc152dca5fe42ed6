package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/ui/client"
)

func TestEachFailureHasItsExitCode(t *testing.T) {
	for err, want := range map[error]int{
		exitFor(store.Completed):                    0,
		exitFor(store.Failed):                       1,
		exitFor(store.NeedsInput):                   3,
		exitFor(store.Stopped):                      130,
		Usage(errors.New("bad flag")):               2,
		&client.Refusal{Status: 400}:                2,
		&client.Refusal{Status: 413}:                2,
		&client.Refusal{Status: 409}:                1,
		&client.Refusal{Status: 409, Stopped: true}: 130,
	} {
		if got := Report(io.Discard, err); got != want {
			t.Errorf("%#v exits with %d, want %d", err, got, want)
		}
	}
}

func TestATasksTextNeverReachesTheLeftEdge(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb":    "> a\n> b",
		"abcdef":  "> abcd\n> ef",
		"你好世":     "> 你好\n> 世",
		"abcd\nx": "> abcd\n> x",
	} {
		if got := (screen{columns: 6}).indent("> ", text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
	if got := (screen{}).indent("> ", "a\r\x1b[2Kb"); strings.ContainsAny(got, "\r\x1b") {
		t.Errorf("control characters reach the terminal: %q", got)
	}
}

func TestARequestTallerThanTheScreenRepeatsItsStart(t *testing.T) {
	request := hitl.Request{TaskID: "t1", Scope: hitl.Input, Action: "first" + strings.Repeat("\nmore", 30)}
	for rows, want := range map[int]int{20: 2, 50: 1} {
		if text := (screen{columns: 80, rows: rows}).describeRequest(request); strings.Count(text, "first") != want {
			t.Errorf("on %d rows:\n%s", rows, text)
		}
	}
}

func TestABadSetDoesNotEchoWhatMayBeASecret(t *testing.T) {
	if _, err := parseSet([]string{"a=b", "hunter2"}); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "number 2") {
		t.Errorf("got %v", err)
	}
}

func TestShowAddsAnOutcomesCodeOnlyIfItHasAReason(t *testing.T) {
	for outcome, want := range map[store.Outcome]string{
		{Status: store.Completed}:                                    "Completed.",
		{Status: store.Failed, Reason: "timeout", Detail: "it hung"}: "Failed: it hung (failed/timeout)",
	} {
		if got := describeOutcomeWithReason(outcome); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLoginWithNoInputSaysSo(t *testing.T) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer nothing.Close()
	terminal := &Terminal{Home: config.Home(t.TempDir()), In: nothing, Out: io.Discard, Err: io.Discard}
	var printed strings.Builder
	if code := Report(&printed, terminal.Login(t.Context(), "")); code != ExitUsage || !strings.Contains(printed.String(), "no key was given") {
		t.Errorf("exited with %d, and printed %q", code, printed.String())
	}
}

func TestCheckRefusesAProgramThatIsNotInstalled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte("- launch: {command: no-such-editor}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	err := (&Terminal{Out: io.Discard, Err: io.Discard}).Check(t.Context(), Files{Script: path})
	if code := Report(&printed, err); code != ExitUsage || !strings.Contains(printed.String(), "no-such-editor") {
		t.Errorf("exited with %d, and printed %q", code, printed.String())
	}
}

// followStreams follows run 2 of a task on a stand-in daemon, which has a stream for each value of ?after.
func followStreams(t *testing.T, streams map[string]string) (printed string, outcome store.Outcome, err error) {
	daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stream, found := streams[r.URL.Query().Get("after")]
		if !found {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, stream)
	}))
	defer daemon.Close()
	var out strings.Builder
	terminal := &Terminal{Home: config.Home(t.TempDir()), Out: &out, Err: io.Discard}
	outcome, err = terminal.follow(t.Context(), client.New(terminal.Home, config.Daemon{URL: daemon.URL}), "t1", 2)
	return out.String(), outcome, err
}

func frame(id, run int, kind store.EventType, text string) string {
	return fmt.Sprintf("id: %d\ndata: {\"type\":%q,\"run\":%d,\"text\":%q}\n\n", id, kind, run, text)
}

func TestAFollowerResumesABrokenStreamAndShowsOnlyItsRun(t *testing.T) {
	rest := frame(4, 2, store.ReplyText, "two") + "id: 5\ndata: {\"type\":\"run_finished\",\"run\":2,\"status\":\"completed\"}\n\n"
	printed, outcome, err := followStreams(t, map[string]string{
		"0": frame(1, 1, store.ReplyText, "earlier") + frame(2, 1, store.RunFinished, "") + frame(3, 2, store.ReplyText, "one ") + rest[:20],
		"3": rest,
	})
	if printed != "one two\n" || outcome.Status != store.Completed || err != nil {
		t.Errorf("printed %q, and ended with %+v, %v", printed, outcome, err)
	}
}

func TestAFollowerSaysThatItsDaemonHasEnded(t *testing.T) {
	_, _, err := followStreams(t, map[string]string{"0": frame(1, 2, store.ReplyText, "one")})
	if err == nil || !strings.Contains(err.Error(), "reins show t1") {
		t.Errorf("got %v", err)
	}
}
