package agent_test

import (
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"reins/agent"
	"reins/store"
	"reins/store/config"
	"reins/tools/desktop"
)

var mayType = []string{"input"}

func TestAfterAFailedTakeoverARetryBeginsAtTheStepThatFailed(t *testing.T) {
	for _, ending := range []answer{{err: errors.New("no")}, {text: "**Not done**: there is no such window."}, {text: "All done, though I did nothing!"}} {
		onBench(t, func(b *bench) {
			b.model.will(ending)
			request := b.script("input", "type: {text: '1'}", "focus: {title: Second}", "type: {text: '3'}", "type: {text: '4'}")
			request.Model = "fake/model"
			id := b.start(request)
			b.contains(b.ended(id, "failed/error").Detail, "(step 2), focus", "a model took over")
			second := b.desk.Open(desktop.Window{Title: "Second", App: "other"})
			must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Step: "retry", Allow: mayType}))
			b.ended(id, "completed")
			b.equal("text", b.editor.Text()+" "+second.Text(), "1 34")
		})
	}
}

func TestASkipOutlivesARunThatIsStoppedInTheQueue(t *testing.T) {
	onBench(t, func(b *bench) {
		stop := func(id string) {
			_, err := b.Stop(b.t.Context(), id, "a test")
			must(b.t, err)
			b.ended(id, "stopped/user_stop")
		}
		id := b.start(b.script("input", "type: {text: '1'}", "focus: {title: Nothing}", "type: {text: '3'}", "type: {text: '4'}"))
		b.ended(id, "failed/error")
		blocker := b.start(b.script("", "wait: {ms: 600000}"))
		for range 2 { // the second finds nothing more to skip
			must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Step: "skip"}))
			b.equal("status", string(b.task(id).Status), "queued")
			stop(id)
		}
		stop(blocker)
		must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Step: "retry", Allow: mayType}))
		b.ended(id, "completed")
		b.equal("text", b.editor.Text(), "134")
	})
}

func TestEachBudgetEndsARunAndAFollowUpGetsANewOne(t *testing.T) {
	for settings, says := range map[string]string{"{steps: 3}": "3 steps", "{tokens: 400}": "400 tokens", "{time: 500ms}": "500ms"} {
		home := config.Home(t.TempDir())
		must(t, os.WriteFile(home.ConfigPath(), []byte("budgets: "+settings), 0o600))
		inHome(t, home, func(b *bench) {
			b.model.will(does(`wait {"ms":200}`))
			id := b.start(agent.Request{Goal: "For ever"})
			first := b.ended(id, "needs_input/budget")
			b.contains(first.Detail, says)
			must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Text: "Go on"}))
			b.equal("steps after each run", fmt.Sprint(len(first.Steps), len(b.ended(id, "needs_input/budget").Steps)), "3 6")
		})
	}
}

// releasedHome has the log that the first release wrote.
func releasedHome(t *testing.T) config.Home {
	file, err := os.Open("../store/testdata/format1.sql.gz")
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	dump, err := io.ReadAll(unzipped)
	must(t, err)
	home := config.Home(t.TempDir())
	db, err := sql.Open("sqlite", home.Path("reins.db"))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), string(dump))
	must(t, err)
	return home
}

func TestScriptsThatTheFirstReleaseLeftHalfWayAreCarriedOn(t *testing.T) {
	inHome(t, releasedHome(t), func(b *bench) {
		b.desk.Open(desktop.Window{Title: "Gate", App: "gate"})
		terminal := b.desk.Open(desktop.Window{Title: "Terminal", App: "xterm"})
		for _, c := range []struct {
			title    string
			followUp agent.FollowUp
			types    string
		}{
			{"half-done row", agent.FollowUp{Row: "retry"}, "2.\n3.\n"},
			{"untouched row", agent.FollowUp{}, "2\n3\n"},
			{"stopped typing", agent.FollowUp{Step: "retry"}, "ghijklmnopqrstuvwxyz"},
			{"failed takeover", agent.FollowUp{Step: "skip"}, "34"},
		} {
			found, err := b.Tasks(b.t.Context(), store.Page{Limit: 1, Search: c.title})
			must(b.t, err)
			before := terminal.Text()
			c.followUp.Allow = mayType
			must(b.t, b.Continue(b.t.Context(), found[0].ID, c.followUp))
			b.ended(found[0].ID, "completed")
			b.equal(c.title, terminal.Text(), before+c.types)
		}
	})
}
