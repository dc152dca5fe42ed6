package dialecttest

import (
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/modeltest"
)

type reply = modeltest.Reply

var (
	done        = reply{Text: "Done."}
	listWindows = modeltest.Call{Name: "windows", Input: `{}`, Function: true}
	oneSuccess  = planner.News{Results: []planner.Result{{}}}
)

func calling(calls ...modeltest.Call) reply { return reply{Text: "Working.", Calls: calls} }

// CheckConversation runs the tests that every dialect must pass.
func (v Vendor) CheckConversation(t *testing.T) {
	t.Run("text and usage are streamed", v.streamsTextAndUsage)
	t.Run("a function call keeps its arguments", v.passesFunctionCalls)
	t.Run("results and pictures go back", v.returnsResults)
	t.Run("every call is answered after a failure", v.answersAfterFailure)
	t.Run("every call is answered after a stop", v.answersAfterStop)
	t.Run("a transient failure can be retried", v.retriesTransientFailures)
	t.Run("a final failure is not transient", v.reportsFinalFailures)
	t.Run("a rejected history is replaced", v.replacesRejectedHistory)
	t.Run("a long history is compacted", v.compactsHistory)
	t.Run("old pictures are dropped", v.dropsOldPictures)
	t.Run("the screen goes back after each function call", v.showsScreenAfterFunctions)
	t.Run("a picture that is not the screen goes back", v.returnsOtherPictures)
	t.Run("an answer in words can be followed up", v.followsUpWords)
	t.Run("an empty answer is asked again", v.asksAgainAfterEmptyAnswer)
	t.Run("every schema is taken", v.declaresEverySchema)
}

func (v Vendor) streamsTextAndUsage(t *testing.T) {
	s := v.Start(t, reply{Text: "Grüße, it is saved."})
	if calls := s.Begin(); len(calls) != 0 {
		t.Errorf("a closing word became %s", Describe(calls))
	}
	Contains(t, s.LastRequest().Told, Goal)
	got := s.Stream
	if got.Said != "Grüße, it is saved." || got.Heartbeats == 0 || got.Tokens.InputTokens != modeltest.InputTokens || got.Tokens.OutputTokens != modeltest.OutputTokens {
		t.Errorf("the stream got %+v", got)
	}
}

func (v Vendor) passesFunctionCalls(t *testing.T) {
	s := v.Start(t, calling(modeltest.Call{Name: "focus", Input: `{"title":"Büro"}`, Function: true}))
	if got := Describe(s.Begin()); got != `focus {"title":"Büro"}` {
		t.Errorf("the call became %s", got)
	}
	if offered := s.LastRequest().Tools; !slices.Contains(offered, "focus") {
		t.Errorf("the model was offered only %v", offered)
	}
}

func (v Vendor) returnsResults(t *testing.T) {
	s := v.Start(t, calling(v.Click, listWindows, v.Screenshot), done)
	if calls := s.Begin(); len(calls) != 3 {
		t.Fatalf("three actions became %s", Describe(calls))
	}
	size := image.Pt(64, 48)
	s.Next(s.AfterScreenshot(planner.Result{}, planner.Result{Text: "One window: Editor"}, planner.Result{Picture: Picture(t, size)}))
	request := s.LastRequest()
	Contains(t, request.Told, "One window: Editor")
	if sizes := slices.Compact(request.Images); !slices.Equal(sizes, []image.Point{size}) {
		t.Errorf("the pictures have the sizes %v, want only %v", sizes, size)
	}
}

func (v Vendor) answersAfterFailure(t *testing.T) {
	s := v.Start(t, calling(v.Click, listWindows), done)
	s.Begin()
	s.Next(planner.News{Results: []planner.Result{{Err: errors.New("that is off the screen")}}})
	Contains(t, s.LastRequest().Told, "that is off the screen", "Not executed: an earlier computer action in this turn failed.")
}

func (v Vendor) answersAfterStop(t *testing.T) {
	s := v.Start(t, calling(v.Click, listWindows), done)
	s.Begin()
	s.Next(planner.News{Message: "Print it instead"})
	told := s.LastRequest().Told
	Contains(t, told, "Print it instead")
	if strings.Count(told, "Not executed: the owner stopped") != 2 {
		t.Errorf("the model was not told of both calls: %q", told)
	}
}

func (v Vendor) retriesTransientFailures(t *testing.T) {
	for _, failure := range []reply{{Status: 408}, {Status: 429, RetryAfter: "7"}, {Status: 500}, {Status: 529}, {Text: "Half", Break: true}} {
		s := v.Start(t, calling(v.Click), failure, done)
		s.Begin()
		_, err := s.Try(oneSuccess)
		transient, ok := errors.AsType[*planner.Transient](err)
		if !ok {
			t.Fatalf("%+v gave %v, which is not transient", failure, err)
		}
		if failure.RetryAfter != "" && transient.After != 7*time.Second {
			t.Errorf("Retry-After: 7 gave a delay of %v", transient.After)
		}
		s.Next(planner.News{})
		if seen := s.Server.Seen(); len(seen) != 3 || seen[1].Body != seen[2].Body {
			t.Errorf("after %+v, the same request was not sent exactly once more", failure)
		}
	}
}

func (v Vendor) reportsFinalFailures(t *testing.T) {
	for want, failure := range map[string]reply{
		"Vendor answered 400: Bad field": {Status: 400, Message: "Bad field"},
		"get a new key":                  {Status: 401},
		"Vendor answered 403":            {Status: 403},
		"check the model's name":         {Status: 404},
		"insufficient_quota":             {Status: 429, Message: "insufficient_quota"},
		"`vision: no`":                   {Status: 500, Message: "image input is not supported"},
		"does not fit":                   {Status: 413},
	} {
		_, err := v.Start(t, failure).Try(planner.News{Message: Goal})
		if err == nil || errors.As(err, new(*planner.Transient)) {
			t.Fatalf("%+v gave %v, which is not final", failure, err)
		}
		Contains(t, err.Error(), want)
	}
}

func (v Vendor) replacesRejectedHistory(t *testing.T) {
	s := v.Start(t, calling(listWindows), reply{Status: 400, Message: "prompt is too long"}, done)
	s.Begin()
	if _, err := s.Try(planner.News{Results: []planner.Result{{Text: "One window: Editor"}}}); !errors.Is(err, planner.ErrGoOn) {
		t.Fatalf("a history that is too long gave %v", err)
	}
	s.Next(planner.News{})
	Contains(t, s.LastRequest().Told, "its history has been shortened", Goal, "One window: Editor")
}

func (v Vendor) compactsHistory(t *testing.T) {
	v.MaxTokens = modeltest.InputTokens - 1
	s := v.Start(t, calling(v.Click), calling(v.Click), reply{Text: "The total is 42."}, calling(v.Click), done)
	s.Begin()
	s.Next(oneSuccess)
	if _, err := s.Try(oneSuccess); !errors.Is(err, planner.ErrGoOn) {
		t.Fatalf("a long history gave %v", err)
	}
	Contains(t, s.LastRequest().Told, conversation.SummaryRequest)
	if s.Stream.Compactions != 1 || strings.Contains(s.Stream.Said, "42") {
		t.Errorf("want one compaction, whose summary the person does not see; the stream got %+v", s.Stream)
	}
	s.Next(planner.News{})
	request := s.LastRequest()
	Contains(t, request.Told, Goal, "The total is 42.")
	// The stand-in's IDs for the calls of its first reply end in _1_0.
	if !strings.Contains(s.Server.Seen()[1].Body, `_1_0"`) || strings.Contains(request.Body, `_1_0"`) {
		t.Error("the first call must be in the history before the compaction, and only then")
	}
	s.Next(oneSuccess)
}

func (v Vendor) dropsOldPictures(t *testing.T) {
	s := v.Start(t)
	s.Server.Respond = func(modeltest.Seen) reply { return calling(v.Screenshot) }
	s.Begin()
	var newest image.Point
	for turn := range s.Profile.MaxImages + 1 {
		newest = image.Pt(10+turn, 10)
		_, err := s.Try(s.AfterScreenshot(planner.Result{Picture: Picture(t, newest), SetsView: true}))
		if errors.Is(err, planner.ErrGoOn) {
			_, err = s.Try(planner.News{})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	// A single pixel stands in where a vendor demands a picture.
	sizes := slices.DeleteFunc(s.LastRequest().Images, func(size image.Point) bool { return size == image.Pt(1, 1) })
	if len(sizes) != max(1, s.Profile.KeptImages) || !slices.Contains(sizes, newest) {
		t.Errorf("the last request has pictures of the sizes %v; the newest is %v", sizes, newest)
	}
}

// CheckSafetyPrompts is for a vendor that can ask for the person's consent to an action.
// The stand-in refuses a result that lacks the acknowledgement.
func (v Vendor) CheckSafetyPrompts(t *testing.T) {
	flagged := reply{Calls: []modeltest.Call{v.Click}, Safety: "This spends money."}
	t.Run("accepted", func(t *testing.T) {
		s := v.Start(t, flagged, done)
		if calls := s.Begin(); len(calls) != 1 || calls[0].Safety != flagged.Safety {
			t.Fatalf("the calls are %+v", calls)
		}
		s.Next(planner.News{Results: []planner.Result{{Confirmed: true}}})
		Contains(t, s.LastRequest().Body, "acknowledge")
	})
	t.Run("denied", func(t *testing.T) {
		s := v.Start(t, flagged, done)
		s.Begin()
		s.Next(planner.News{Results: []planner.Result{{Err: errors.New("the owner said no")}}})
		request := s.LastRequest()
		Contains(t, request.Told, Goal, "the owner said no")
		if strings.Contains(request.Body, "acknowledge") {
			t.Error("a denied action was acknowledged")
		}
	})
}
