package seat_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"reins/tools/seat"
)

func TestAnEditObeysTheRulesForKeys(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		edits := 0
		edit := func() error {
			return f.Edit(f.ctx, f.notes.ID(), func(context.Context) error { edits++; return nil })
		}
		failsSaying(t, f.Edit(f.ctx, f.mail.ID(), nil), "lost the focus")
		f.SetConstraints(seat.Constraints{Apps: []string{"mail"}})
		failsSaying(t, edit(), "for mail only")
		f.SetConstraints(seat.Constraints{})
		f.notes.SetTitle("reins dashboard")
		failsSaying(t, edit(), "reins's own dashboard")
		f.notes.SetTitle("Notes")

		f.pause()
		wait := start(edit)
		time.Sleep(time.Hour)
		equal(t, "edits so far", edits, 0)
		f.run.Resume()
		must(t, wait())
		f.run.Stop(stop)
		failsWith(t, edit(), stop)
		equal(t, "edits", edits, 1)
	})
}

// callLog is a proofreader that notes its calls, each with what the window had got by then.
type callLog struct {
	f     *fixture
	calls []string
	// refused is the line at which Check fails.
	refused string
}

func (l *callLog) note(call string) {
	l.calls = append(l.calls, fmt.Sprint(call, "@", len(l.f.notes.Text())))
}

func (l *callLog) Begin(context.Context) bool { l.note("begin"); return true }

func (l *callLog) Committed(context.Context) error { l.note("committed"); return nil }

func (l *callLog) Check(_ context.Context, line string, commits bool) error {
	l.note(fmt.Sprint(line, ":", commits))
	if line == l.refused {
		return errors.New("it differs")
	}
	return nil
}

func TestEachLineIsCheckedBeforeTheKeyThatEndsIt(t *testing.T) {
	for _, c := range []struct{ text, refused, calls, sent string }{
		{text: "\nab\t\tc", calls: "begin@1 ab:true@3 committed@4 begin@5 c:false@6"},
		{text: "a\n", calls: "begin@0 a:true@1 committed@2"},
		{text: "a\nb\nc", refused: "b", calls: "begin@0 a:true@1 committed@2 begin@2 b:true@3", sent: "3 of 5 characters sent"},
		{text: "ab", refused: "ab", calls: "begin@0 ab:false@2", sent: "2 of 2 characters sent"},
	} {
		withSeat(t, func(t *testing.T, f *fixture) {
			log := &callLog{f: f, refused: c.refused}
			err := f.TypeChecked(f.ctx, []rune(c.text), 0, log)
			equal(t, "failed", err != nil, c.refused != "")
			equal(t, "calls", strings.Join(log.calls, " "), c.calls)
			equal(t, "delivery", f.Sent().Words, c.sent)
			f.checkNothingHeld()
		})
	}
}
