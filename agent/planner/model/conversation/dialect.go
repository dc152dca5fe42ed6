// Package conversation is the planner that talks to a model. It holds all that
// vendors have in common: answering every call, pruning, compaction and
// failures. A Dialect adds one vendor's request and reply format.
package conversation

import (
	"context"
	"encoding/json"

	"reins/agent/planner"
	"reins/store/config"
	"reins/tools"
)

// Options say which model a dialect asks, and where.
type Options struct {
	Model, Key string
	BaseURL    string // empty for the vendor's own service
	Tools      tools.Registry
	// Settings are what config.yaml says about a local model.
	Settings config.Model
}

// Dialect is one vendor's API. It keeps no history of its own.
type Dialect interface {
	// Prepare looks up what the model can do, and returns its profile.
	Prepare(ctx context.Context) (Profile, error)
	// Ask sends a request. Its HTTP requests
	// must go through HTTPClient, with ctx. A reply with no calls ends the task, so
	// it returns one only for an ending that it knows to mean that the model has finished.
	Ask(ctx context.Context, request Request, stream planner.Stream) (Reply, error)
}

// Request is all that a model is told.
type Request struct {
	// Situation says where the model works. It stays the same for as long as the history lasts.
	Situation string
	// The last exchange of History has no reply yet.
	History []Exchange
}

// System returns the system prompt that begins with these instructions.
func (r Request) System(instructions string) string { return paragraphs(instructions, r.Situation) }

// Profile is what a model needs of the loop and of its history.
type Profile struct {
	planner.Traits
	// When the history has more than MaxImages, all but the last KeptImages are removed.
	// Removing them in batches keeps the vendor's prompt cache valid in between. A KeptImages
	// of 0 means that the history must not be edited, so it is compacted instead.
	MaxImages, KeptImages int
	// PNGOnly has other pictures converted.
	PNGOnly bool
	// MaxTokens is the size of request at which the history is compacted.
	MaxTokens int64
	// Form identifies the settings that a history depends on, such as the declared tools.
	// A history that was written under another Form is replaced by a transcript.
	Form string
}

// Exchange is the input of one request, and the model's reply.
type Exchange struct {
	Input
	Reply Reply
}

// Input is what a model is told in one turn, in this order.
type Input struct {
	Answers []Answer
	// Text is from the owner or from reins, and ScreenText from a look at the desktop. Either may be empty.
	Text, ScreenText string
	// Screen may be nil.
	Screen *Image
}

// Words returns both texts.
func (in *Input) Words() string { return paragraphs(in.Text, in.ScreenText) }

// Reply is a model's whole answer.
type Reply struct {
	Text      string
	ToolCalls []ToolCall
	// Raw is the vendor's own form, with its signatures, to be sent back as it came.
	Raw json.RawMessage
	// Paused says that the model wants to be asked again.
	Paused bool
}

// ToolCall is one tool call as the vendor sees it. It may stand for several of reins's.
type ToolCall struct {
	ID, Name string
	Args     json.RawMessage
	// BuiltIn marks an action of the vendor's own computer tool.
	BuiltIn bool
	Calls   []planner.Call
}

// FunctionCall returns the ToolCall for a tool that was offered as a function.
func FunctionCall(id, name string, args json.RawMessage) ToolCall {
	call := planner.Call{Tool: name, Args: args}
	if len(args) > 0 && !json.Valid(args) {
		call = planner.Faulty(name, errBadJSON)
	}
	if !json.Valid(args) {
		args = json.RawMessage("{}") // or the history itself would be refused
	}
	return ToolCall{ID: id, Name: name, Args: args, Calls: []planner.Call{call}}
}

// Answer is the outcome of a ToolCall.
type Answer struct {
	ToolCall
	// Text is never empty.
	Text  string
	Image *Image
	// ShowsScreen says that Image is a screenshot in which coordinates count.
	ShowsScreen bool
	Failed      bool
	// Confirmed says that the person accepted the vendor's safety prompt.
	Confirmed bool
}

// Caption stands before the answer's picture where that is sent apart from it.
func (a Answer) Caption() string { return "The picture from your call of " + a.Name + ":" }

// ScreenCaption stands before a screenshot that answers no call.
const ScreenCaption = "The screen at this point:"
