// Package dialecttest tests a vendor's dialect against the stand-in of package modeltest, which fails
// a test that sends what the vendor would refuse. It needs no display and no daemon.
package dialecttest

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"strings"
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/modeltest"
	"reins/store"
	"reins/tools"
	"reins/tools/computer"
	"reins/tools/picture"
)

// Goal is the owner's first message in every session.
const Goal = "Save the report"

// Vendor describes the dialect under test.
type Vendor struct {
	New   func(conversation.Options) conversation.Dialect
	Model string
	// BasePath follows the stand-in's address in the base URL.
	BasePath string
	// Click and Screenshot are those two actions in the vendor's own words.
	Click, Screenshot modeltest.Call
	// Tools are the names of the task's tools. Nil means all the computer tools.
	Tools []string
	// Registry, if not nil, takes the place of the computer tools.
	Registry tools.Registry
	// MaxTokens, if not 0, replaces the size of request at which the history is compacted.
	MaxTokens int64
}

// Session is one conversation with the stand-in.
type Session struct {
	Server *modeltest.Server
	Stream Stream
	// Profile is what the dialect said of its model.
	Profile conversation.Profile

	t     *testing.T
	model *conversation.Conversation
}

// Open starts a stand-in with these replies, and returns a conversation that is not prepared yet.
func (v Vendor) Open(t *testing.T, replies ...modeltest.Reply) *Session {
	t.Helper()
	s := &Session{t: t, Server: modeltest.Start(t, replies...)}
	t.Setenv("OLLAMA_HOST", s.Server.URL) // Ollama's client takes its address from nowhere else
	offered, err := computer.Tools().Only(v.Tools)
	if err != nil {
		t.Fatal(err)
	}
	if v.Registry != nil {
		offered = v.Registry
	}
	dialect := v.New(conversation.Options{Model: v.Model, Key: modeltest.Key, BaseURL: s.Server.URL + v.BasePath, Tools: offered})
	service := conversation.Service{Name: "Vendor", BadKey: "get a new key", NoModel: "check the model's name"}
	s.model = conversation.New(profileSpy{dialect, v.MaxTokens, &s.Profile}, service)
	return s
}

// Start is Open and Prepare, which must succeed.
func (v Vendor) Start(t *testing.T, replies ...modeltest.Reply) *Session {
	t.Helper()
	s := v.Open(t, replies...)
	if err := s.Prepare(); err != nil {
		t.Fatal(err)
	}
	return s
}

// profileSpy records a dialect's profile, after it has applied Vendor.MaxTokens.
type profileSpy struct {
	conversation.Dialect
	maxTokens int64
	profile   *conversation.Profile
}

func (p profileSpy) Prepare(ctx context.Context) (conversation.Profile, error) {
	profile, err := p.Dialect.Prepare(ctx)
	if p.maxTokens != 0 {
		profile.MaxTokens = p.maxTokens
	}
	*p.profile = profile
	return profile, err
}

// Prepare lets the dialect learn about its model.
func (s *Session) Prepare() error {
	_, err := s.model.Prepare(s.t.Context())
	return err
}

// Try takes one turn.
func (s *Session) Try(news planner.News) ([]planner.Call, error) {
	return s.model.Next(s.t.Context(), news, &s.Stream)
}

// Next takes one turn, which must succeed.
func (s *Session) Next(news planner.News) []planner.Call {
	s.t.Helper()
	calls, err := s.Try(news)
	if err != nil {
		s.t.Fatal(err)
	}
	return calls
}

// Begin sends Goal, and returns the calls of the first reply.
func (s *Session) Begin() []planner.Call {
	s.t.Helper()
	return s.Next(planner.News{Message: Goal})
}

// LastRequest returns the latest request that the stand-in accepted.
func (s *Session) LastRequest() modeltest.Seen {
	seen := s.Server.Seen()
	return seen[len(seen)-1]
}

// AfterScreenshot returns what the loop reports when the last of these results is a screenshot.
func (s *Session) AfterScreenshot(results ...planner.Result) planner.News {
	news := planner.News{Results: results}
	if s.Profile.Observe == "screenshot" {
		news.Observed = &results[len(results)-1]
	}
	return news
}

// Stream records what a conversation reports while an answer arrives.
type Stream struct {
	Said        string
	Tokens      store.Usage
	Notes       []string
	Heartbeats  int
	Compactions int
}

// Alive counts a sign of life.
func (s *Stream) Alive() { s.Heartbeats++ }

// Text adds to Said.
func (s *Stream) Text(piece string) { s.Said += piece }

// Usage replaces Tokens.
func (s *Stream) Usage(usage store.Usage) { s.Tokens = usage }

// Note adds to Notes.
func (s *Stream) Note(text string) { s.Notes = append(s.Notes, text) }

// Compacting counts a compaction.
func (s *Stream) Compacting() { s.Compactions++ }

// Picture returns a PNG of that size, by which a test can recognize it in a request.
func Picture(t *testing.T, size image.Point) *picture.Picture {
	t.Helper()
	area := image.Rectangle{Max: size}
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(area)); err != nil {
		t.Fatal(err)
	}
	return &picture.Picture{MIME: "image/png", Data: data.Bytes(), Size: size, Area: area}
}

// Contains fails the test for each part that text lacks.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

// Action is one action in a vendor's words, and what must become of it.
type Action struct {
	Name, Input string
	// Want is the calls, each as its tool and arguments, joined by "; ". For a faulty
	// action it is "fault: " and a part of the reason.
	Want string
}

// CheckActions has the stand-in send each action, and checks the calls that it becomes.
// The real tool must accept the arguments of each call.
func (v Vendor) CheckActions(t *testing.T, actions []Action) {
	view := tools.NewView(image.Pt(1280, 720), tools.ShotPixels)
	for _, action := range actions {
		t.Run(action.Name, func(t *testing.T) {
			calls := v.Start(t, modeltest.Reply{Calls: []modeltest.Call{{Name: action.Name, Input: action.Input}}}).Begin()
			if reason, faulty := strings.CutPrefix(action.Want, "fault: "); faulty {
				if len(calls) != 1 || calls[0].Fault == nil {
					t.Fatalf("%s became %s, want a fault", action.Input, Describe(calls))
				}
				Contains(t, calls[0].Fault.Error(), reason)
				return
			}
			if got := Describe(calls); got != action.Want {
				t.Errorf("%s became %s, want %s", action.Input, got, action.Want)
			}
			for _, call := range calls {
				if _, _, err := computer.Tools().Prepare(call.Tool, call.Args, view); err != nil {
					t.Errorf("the tool refuses %s %s: %v", call.Tool, call.Args, err)
				}
			}
		})
	}
}

// Describe writes calls as Action.Want does.
func Describe(calls []planner.Call) string {
	var described []string
	for _, call := range calls {
		if call.Fault != nil {
			described = append(described, "fault: "+call.Fault.Error())
		} else {
			described = append(described, call.Tool+" "+string(call.Args))
		}
	}
	return strings.Join(described, "; ")
}
