package tools

import (
	"context"
	"encoding/json"
)

// Replay is a step as an exported script is to have it.
type Replay struct {
	// Tool and Args are empty where those of the step itself will do.
	Tool string          `json:"tool,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`
	// Window names the one that the step went to. Twin says that only the changing parts of its title told it from another.
	Window string `json:"window,omitempty"`
	Twin   bool   `json:"twin,omitempty"`
	// Into is the field that got the step's keys, if that is known.
	Into *ElementName `json:"into,omitempty"`
	// Shows is the text in the pictures of Args.
	Shows string `json:"shows,omitempty"`
	// Outcome is what the step had brought about when it ended.
	Outcome *Outcome `json:"outcome,omitempty"`
	// Earlier is a later look at the outcome of the last step that sent input, and replaces that.
	Earlier *Outcome `json:"earlier,omitempty"`
}

// NewReplay returns the replay of an action with other arguments.
func NewReplay[A Action](tool string, action A, window string) Replay {
	args, _ := json.Marshal(action) // an action of this type was just read from JSON
	return Replay{Tool: tool, Args: args, Window: window}
}

// Outcome is what a step brought about. It names windows by their whole title, application and kind.
type Outcome struct {
	// Opened is frontmost first.
	Opened []string `json:"opened,omitempty"`
	// Closed says that the step's own window has gone. Renamed is its new name, or then that of the window behind it, if that title changed.
	Closed  bool   `json:"closed,omitempty"`
	Renamed string `json:"renamed,omitempty"`
	// Former is the name that the renamed window had before the step.
	Former string `json:"former,omitempty"`
	// OldNumbers are those in the new titles that were on the screen before the step, and so are not its doing.
	OldNumbers []string `json:"old_numbers,omitempty"`
	// Owned says that the step's window was a dialog over a main window of its application.
	Owned bool `json:"owned,omitempty"`
	// Focus had the keyboard afterwards.
	Focus string `json:"focus,omitempty"`
	// Control is the check box or radio button that was clicked, with its new state.
	Control *ElementName `json:"control,omitempty"`
	// Texts have appeared in the window TextsIn, the most prominent first.
	Texts   []string `json:"texts,omitempty"`
	TextsIn string   `json:"texts_in,omitempty"`
}

// Watch looks at the desktop before and after an action. It sends nothing.
type Watch interface {
	// Seen is closed once the desktop has been read as it was before the action, which must wait for that.
	Seen() <-chan struct{}
	// Done is closed once Aim.Replay has its best answer. Until then it gives a weaker one.
	Done() <-chan struct{}
	// Submits reports whether the action is one whose answer a script should check, such as the press of a button.
	Submits() bool
	// Outcome compares the desktop as it is now with how it was. It does not wait for it to settle.
	Outcome(ctx context.Context) Outcome
}
