package conversation_test

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"strings"
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/dialecttest"
)

// scripted is a dialect that records each history, and answers it with reply and err.
// The tests that need a real protocol are in package dialecttest, and run for each vendor.
type scripted struct {
	profile   conversation.Profile
	reply     conversation.Reply
	err       error
	history   []conversation.Exchange
	situation string
}

func (d *scripted) Prepare(context.Context) (conversation.Profile, error) { return d.profile, nil }

func (d *scripted) Ask(_ context.Context, request conversation.Request, _ planner.Stream) (conversation.Reply, error) {
	d.history, d.situation = request.History, request.Situation
	return d.reply, d.err
}

// newScripted returns a dialect that calls one tool in every reply.
func newScripted() *scripted {
	return &scripted{
		profile: conversation.Profile{MaxImages: 4, KeptImages: 2, MaxTokens: 100_000},
		reply:   conversation.Reply{Text: "Reading.", ToolCalls: []conversation.ToolCall{conversation.FunctionCall("1", "read", json.RawMessage(`{}`))}},
	}
}

func prepare(t *testing.T, d *scripted) *conversation.Conversation {
	t.Helper()
	c := conversation.New(d, conversation.Service{Name: "Vendor"})
	if _, err := c.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}

// turn sends news, and fails the test unless the turn ends with want.
func turn(t *testing.T, c *conversation.Conversation, news planner.News, want error) {
	t.Helper()
	if _, err := c.Next(t.Context(), news, &dialecttest.Stream{}); !errors.Is(err, want) {
		t.Fatalf("the turn gave %v, want %v", err, want)
	}
}

func result(text string) planner.News { return planner.News{Results: []planner.Result{{Text: text}}} }

var goal = planner.News{Message: dialecttest.Goal}

func TestAnEmptyReplyStaysOutOfTheHistory(t *testing.T) {
	d := newScripted()
	c := prepare(t, d)
	d.reply = conversation.Reply{Text: " \n"}
	turn(t, c, goal, planner.ErrGoOn)
	turn(t, c, planner.News{}, conversation.ErrEmpty)
	d.reply.Text = "Done."
	turn(t, c, planner.News{Message: "Try again"}, nil)
	if len(d.history) != 1 || !strings.HasPrefix(d.history[0].Text, dialecttest.Goal) || !strings.HasSuffix(d.history[0].Text, "Try again") {
		t.Errorf("the history is %+v", d.history)
	}
}

func TestAModelThatPausesIsAskedToGoOn(t *testing.T) {
	d := newScripted()
	c := prepare(t, d)
	d.reply = conversation.Reply{Paused: true}
	turn(t, c, goal, planner.ErrGoOn)
	d.reply = conversation.Reply{Text: "Done."}
	turn(t, c, planner.News{}, nil)
	if len(d.history) != 2 || d.history[1].Text != "Go on." {
		t.Errorf("the history is %+v", d.history)
	}
}

func TestAServerThatReportsNoUsageIsStillCompacted(t *testing.T) {
	d := newScripted()
	c := prepare(t, d)
	turn(t, c, goal, nil)
	for range 200 {
		turn(t, c, result("a page"), nil)
	}
	// The history survives a transient failure of the summary, and a final one does not end the task.
	unseen := strings.Repeat("the last page ", 100)
	d.err = errors.New("connection reset")
	if _, err := c.Next(t.Context(), result(unseen), &dialecttest.Stream{}); !errors.As(err, new(*planner.Transient)) {
		t.Fatalf("a broken summary gave %v", err)
	}
	d.err = conversation.ErrCutOff
	turn(t, c, planner.News{}, planner.ErrGoOn)
	if len(d.history) != 202 {
		t.Errorf("the second request for a summary had %d exchanges", len(d.history))
	}
	d.err = nil
	turn(t, c, planner.News{}, nil)
	if len(d.history) != 1 || strings.Contains(d.history[0].Text, "Your own summary") {
		t.Fatalf("the history is %+v", d.history)
	}
	dialecttest.Contains(t, d.history[0].Text, dialecttest.Goal, "read {} gave: a page", unseen)
}

func TestAFollowUpKeepsTheHistoryAsFarAsItsModelCanTakeIt(t *testing.T) {
	followUp := func(t *testing.T, change func(*conversation.Profile)) []conversation.Exchange {
		first := prepare(t, newScripted())
		turn(t, first, planner.News{Message: dialecttest.Goal, Observed: &planner.Result{Picture: dialecttest.Picture(t, image.Pt(8, 8))}}, nil)
		d := newScripted()
		change(&d.profile)
		second := prepare(t, d)
		second.ContinueFrom(first)
		turn(t, second, result("a page"), nil)
		return d.history
	}
	if same := followUp(t, func(*conversation.Profile) {}); len(same) != 2 || same[0].Screen == nil {
		t.Errorf("with the same settings the history is %+v", same)
	}
	if blind := followUp(t, func(p *conversation.Profile) { p.Observe = "elements" }); len(blind) != 2 || blind[0].Screen != nil {
		t.Errorf("without vision the history is %+v", blind)
	}
	retold := followUp(t, func(p *conversation.Profile) { p.Form = "other tools" })
	if len(retold) != 1 || len(retold[0].Answers) > 0 {
		t.Fatalf("with other tools the history is %+v", retold)
	}
	dialecttest.Contains(t, retold[0].Text, dialecttest.Goal, "You said: Reading.\nread {} gave: a page")
}

func TestANewSituationIsToldInAMessageUntilTheHistoryIsReplaced(t *testing.T) {
	d := newScripted()
	c := prepare(t, d)
	for _, situation := range []string{"Monday", "Monday", "Tuesday", "Tuesday"} {
		c.Brief(situation)
		turn(t, c, result("a page"), nil)
	}
	var told []string
	for _, exchange := range d.history {
		told = append(told, exchange.Text)
	}
	if got := d.situation + strings.Join(told, "|"); got != "Monday||From reins: this has changed. Tuesday|" {
		t.Errorf("the model was told %q", got)
	}
	d.err = conversation.ErrTooLong
	turn(t, c, result("a page"), planner.ErrGoOn)
	d.err = nil
	turn(t, c, planner.News{}, nil)
	if d.situation != "Tuesday" {
		t.Errorf("the new history began on %s", d.situation)
	}
}

func TestAResultKeepsItsWordsWhenItsPictureGoes(t *testing.T) {
	d := newScripted()
	c := prepare(t, d)
	turn(t, c, goal, nil)
	for range 5 {
		turn(t, c, planner.News{Results: []planner.Result{{Text: "Total: 42", Picture: dialecttest.Picture(t, image.Pt(8, 8))}}}, nil)
	}
	if oldest := d.history[1].Answers[0]; oldest.Image != nil || !strings.Contains(oldest.Text, "Total: 42") {
		t.Errorf("the oldest answer is %+v", oldest)
	}
}

func TestOnlyAScreenshotStandsForTheScreenInANewHistory(t *testing.T) {
	for _, setsView := range []bool{true, false} {
		d := newScripted()
		c := prepare(t, d)
		turn(t, c, goal, nil)
		d.err = conversation.ErrTooLong
		turn(t, c, planner.News{Results: []planner.Result{{Picture: dialecttest.Picture(t, image.Pt(8, 8)), SetsView: setsView}}}, planner.ErrGoOn)
		d.err = nil
		turn(t, c, planner.News{}, nil)
		if first := d.history[0]; (first.Screen != nil) != setsView || strings.Contains(first.Text, "left out") == setsView {
			t.Errorf("after a picture with SetsView %t, the history begins with %+v", setsView, first)
		}
	}
}
