package changes

import "fmt"

// Kind says what a change does to a path.
type Kind string

// The kinds.
const (
	Deleted Kind = "deleted"
	Renamed Kind = "renamed"
	Changed Kind = "changed"
	Added   Kind = "added"
)

// Kinds returns them in the order in which they are listed.
func Kinds() []Kind { return []Kind{Deleted, Renamed, Changed, Added} }

// Change is one thing that waits. Its paths and its note come from the task, and may hold any character.
type Change struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// From is the old path of a file that was renamed.
	From   string `json:"from,omitempty"`
	Folder bool   `json:"folder,omitempty"`
	Size   int64  `json:"size,omitempty"`
	// Note tells what a diff would not show, such as a new mode or a link's target.
	Note string `json:"note,omitempty"`
	// Conflict says why keeping everything would leave the path alone.
	Conflict string `json:"conflict,omitempty"`
}

// Review is all that waits for a task, deletions first.
type Review struct {
	Changes []Change `json:"changes"`
	// Live says that the task still runs, so that the list may yet change.
	Live bool `json:"live"`
	// Bytes is what this task's changes take up; Limit is for those of all tasks together.
	Bytes    int64 `json:"bytes"`
	Limit    int64 `json:"limit"`
	Undoable bool  `json:"undoable"`
}

// Diff is a change to one file, as a unified diff, or else the reason why there is none.
type Diff struct {
	Path    string `json:"path"`
	Text    string `json:"text,omitempty"`
	Omitted string `json:"omitted,omitempty"`
}

// Report is the outcome of a keep, a discard or an undo.
type Report struct {
	// Done counts changes, or for an undo paths.
	Done      int        `json:"done"`
	Conflicts []Conflict `json:"conflicts"`
	// Waiting counts the changes that still wait.
	Waiting      int            `json:"waiting"`
	Irreversible []Irreversible `json:"irreversible,omitempty"`
}

// Verb says what a report is of.
type Verb string

// The verbs.
const (
	Kept      Verb = "Kept"
	Discarded Verb = "Discarded"
	Undone    Verb = "Restored"
)

// Summary is the report in one sentence.
func (r Report) Summary(verb Verb) string {
	noun := "change"
	if verb == Undone {
		noun = "path" // a rename has two
	}
	text := fmt.Sprintf("%s %d %s", verb, r.Done, noun)
	if r.Done != 1 {
		text += "s"
	}
	if len(r.Conflicts) > 0 {
		text += fmt.Sprintf(", and left %d alone", len(r.Conflicts))
	}
	return text + "."
}

// Conflict is a path that was left alone.
type Conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Copy is where the version that was not put in place can be read, if there is one.
	Copy string `json:"copy,omitempty"`
}

// Irreversible is a step whose effect an undo cannot take back.
type Irreversible struct {
	Step    int    `json:"step"`
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
}
