// Package planner is the contract between the loop and a source of decisions:
// a script, a model, or an MCP client.
package planner

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"reins/store"
	"reins/tools"
	"reins/tools/picture"
)

// Planner decides what happens next, and owns its history.
type Planner interface {
	// Prepare is called once, before Next, with the tools that the planner may call.
	Prepare(ctx context.Context, offered tools.Registry) (Traits, error)
	// Next takes in what has happened since its last call. Its error ends the loop.
	Next(ctx context.Context, news News) (Turn, error)
	// Close is called once, also if Prepare never was, with what the planner has not heard and the error that ended the loop.
	Close(unheard News, cause error)
}

// Traits are the ways in which planners differ, as far as the loop must know.
type Traits struct {
	Grid tools.Grid
	// Observe names a tool whose result a model wants before each turn, without asking; it may be empty.
	Observe string
	// OwnTools are for this planner alone, beside those that it was offered.
	OwnTools tools.Registry
	// Local planners are slow, and get longer clocks.
	Local bool
	// Blind planners, such as scripts, made their calls beforehand, and read no result.
	Blind bool
	// OutlivesFailures says that a denial, a clock or a missing desktop fails only the call, and not the run.
	OutlivesFailures bool
}

// Turn is one decision.
type Turn struct {
	// Calls are run in order, up to the first that fails.
	Calls []Call
	// Done says that the planner has finished, and Answer is its last word.
	Done   bool
	Answer string
	// Idle says that the planner has no use for the desktop until its next call.
	Idle bool
}

// News is what a planner has not heard yet.
type News struct {
	// Results answer the last calls, in order. They end at the first failure,
	// at a stop or at a message, so there may be fewer of them.
	Results []Result
	// Observed is a look at the desktop that the planner did not ask for, or nil.
	Observed *Result
	// Notice is from reins, and Message from the person; either may be empty.
	Notice, Message string
}

// Call asks for one tool.
type Call struct {
	Tool string
	Args json.RawMessage
	// Reply is the number of the model's reply that asked for it, or 0.
	Reply int
	// Position is the call's place in a script, from 1.
	Position int
	// Row is the row of the script's table, from 1.
	Row int
	// KeepsValue says that a script keeps the call's value, and SecretValue that this is a secret.
	KeepsValue, SecretValue bool
	// Open marks a call that is only foreseen, and has {{marks}} for values that are not known yet.
	Open bool
	// Settle has the call wait until the screen has settled.
	Settle bool
	// Before, if not nil, is called just ahead of the action, to note what a later check must tell from its result. It sends nothing.
	Before func(context.Context, *tools.Env)
	// Optional marks a look that the run can do without, should there be no desktop.
	Optional bool
	// Wanted, if not nil, ends when the planner no longer wants the call.
	Wanted context.Context
	// Fault is why a vendor's action, or a script's step, could not be turned into a call.
	Fault error
	// Safety is a vendor's own reason to ask the person first. No grant covers it.
	Safety string
}

// Result is how a call went.
type Result struct {
	Text    string
	Picture *picture.Picture
	// SetsView says that the planner's coordinates count in Picture from its next turn on.
	SetsView bool
	Err      error
	// Confirmed says that the person accepted the call's Safety.
	Confirmed bool
	// Look overrides the planner's habit of looking at the screen after a call.
	Look Look
}

// Look says whether a planner is to look at the screen after a call.
type Look int

// The choices.
const (
	LookAsUsual Look = iota
	// LookAnyway holds after a failure too.
	LookAnyway
	// NoLook says that the result has all that the call asked to see.
	NoLook
)

// ErrWithdrawn fails a call that was planned before the person's latest message.
var ErrWithdrawn = errors.New("withdrawn, as the owner has sent a message since it was planned")

// NeedsInput ends a run that can go on only with the person's answer.
type NeedsInput struct {
	// Reason is a code for the API; it is empty for a model's own question.
	Reason   string
	Question string
}

func (n *NeedsInput) Error() string { return n.Question }

// Tracker is a planner that follows a script. It hears of every step
// of the run, and the cursors that it returns are stored with those steps.
type Tracker interface {
	Cursor() store.Cursor
	// Begin notes that a step is under way.
	Begin() *store.Cursor
	// Acting returns the cursor that is true if reins is killed while a step changes something.
	Acting(hasParts bool) *store.Cursor
	// Accept takes in the result of one of its steps that ended well, and fails if that has not done its work.
	Accept(step store.Step, result tools.Result) error
	// IsLast reports whether the step under way, which has this result, ends the script or its row.
	IsLast(result tools.Result) bool
	// Finish takes in how a step went, and the window that the run is now in.
	Finish(step store.Step, window *store.Window) *store.Cursor
	// AsksOnce reports whether one request for consent is to cover the Outlook.
	AsksOnce() bool
	// Outlook returns the calls that may yet be made, in all branches and rows, and words for them.
	Outlook() (left []Call, words string)
	// CallToRaise returns the call that brings a window to the front.
	CallToRaise(title string) Call
}

// JoinMessages makes one message of two, either of which may be empty.
func JoinMessages(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }
