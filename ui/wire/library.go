package wire

import (
	"encoding/json"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/store/library"
)

// ScriptList is the library of scripts.
type ScriptList struct {
	Folder  string          `json:"folder"`
	Scripts []library.Entry `json:"scripts"`
}

// SavedScript is a script of the library.
type SavedScript struct {
	Name string `json:"name"`
	// Version must come back with a save or a deletion.
	Version string      `json:"version"`
	Text    string      `json:"text"`
	Check   ScriptCheck `json:"check"`
}

// NewScript adds a script to the library.
type NewScript struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Numbered puts a number after a name that is taken, which is otherwise refused.
	Numbered bool `json:"numbered,omitempty"`
}

// ScriptEdit replaces a script's text.
type ScriptEdit struct {
	Version string `json:"version"`
	Text    string `json:"text"`
}

// ScriptName renames a script.
type ScriptName struct {
	Name string `json:"name"`
}

// ScriptDraft is a script that is to be checked, as text or as the bytes of a file.
type ScriptDraft struct {
	Text string `json:"text,omitempty"`
	File []byte `json:"file,omitempty"`
	// Images are files that lay beside it, by name. Those that its steps name are copied into it.
	Images map[string][]byte `json:"images,omitempty"`
}

// CheckedScript is a draft as it would be saved.
type CheckedScript struct {
	Text  string      `json:"text"`
	Check ScriptCheck `json:"check"`
}

// ScriptCheck has either a script's outline, or what keeps it out of the library.
type ScriptCheck struct {
	// Title is what the script calls itself.
	Title   string          `json:"title,omitempty"`
	Outline *script.Outline `json:"outline,omitempty"`
	Problem string          `json:"problem,omitempty"`
	// Line is that of the problem, or 0.
	Line          int      `json:"line,omitempty"`
	MissingImages []string `json:"missing_images,omitempty"`
	HoldsPassword bool     `json:"holds_password,omitempty"`
}

// Runnable is what a form needs to start a task. It holds no permission and no secret.
type Runnable struct {
	// Script is the JSON of a request's script, and empty for a goal. It is text, so that a page passes its numbers on unchanged.
	Script string `json:"script,omitempty"`
	// Request is the rest of the request, less its rows.
	Request    agent.Request      `json:"request"`
	Outline    *script.Outline    `json:"outline,omitempty"`
	Parameters []script.Parameter `json:"parameters,omitempty"`
	// Hidden are the parameters that may be passwords, whether or not the script calls them secrets.
	Hidden    []string `json:"hidden,omitempty"`
	TakesRows bool     `json:"takes_rows,omitempty"`
	Notes     []string `json:"notes,omitempty"`

	// The rest is about an earlier run.

	// Table has its rows, if the log has kept them whole. NeedsTable says that it has not.
	Table      *Table `json:"table,omitempty"`
	NeedsTable bool   `json:"needs_table,omitempty"`
	// NotKept are the parameters that it must be given again to go on.
	NotKept []string `json:"not_kept,omitempty"`
}

// TableFile asks for a file to be read as a script's rows.
type TableFile struct {
	// Script is a Runnable's.
	Script string                 `json:"script"`
	Set    map[string]script.Text `json:"set,omitempty"`
	script.RowFormat
	// Rows is the file. Under this name it counts against a request's limit for rows.
	Rows []byte `json:"rows"`
}

// Table has either a file's rows, or what is wrong with it.
type Table struct {
	Values *script.Values `json:"values,omitempty"`
	Count  int            `json:"count,omitempty"`
	// Filled are the names that every row has a value for.
	Filled  []string `json:"filled,omitempty"`
	Preview []string `json:"preview,omitempty"`
	Problem string   `json:"problem,omitempty"`
	// Needs names the option that would cure the problem, if one would. Sheets are those of a workbook.
	Needs  string   `json:"needs,omitempty"`
	Sheets []string `json:"sheets,omitempty"`
}

// RowOutcome is what has become of a row.
type RowOutcome string

// A row that failed or was stopped is skipped once the script has gone on without it.
const (
	RowWaiting RowOutcome = "waiting"
	RowRunning RowOutcome = "running"
	RowDone    RowOutcome = "done"
	RowFailed  RowOutcome = "failed"
	RowStopped RowOutcome = "stopped"
	RowSkipped RowOutcome = "skipped"
)

// RowResult is one row of a task's table.
type RowResult struct {
	N       int        `json:"n"`
	Outcome RowOutcome `json:"outcome"`
	// Values words them, with no secret.
	Values string `json:"values"`
	Error  string `json:"error,omitempty"`
}

// RowPage is some of a task's rows.
type RowPage struct {
	Rows []RowResult `json:"rows"`
	// Matching counts the rows on all pages, and Counts those of the whole table.
	Matching int                `json:"matching"`
	Counts   map[RowOutcome]int `json:"counts"`
}

// Folders answers a path that a person is typing.
type Folders struct {
	Exists      bool     `json:"exists"`
	Suggestions []string `json:"suggestions"`
}

// ScriptRepair asks what a model's repair would make of the library's script.
type ScriptRepair struct {
	// Script is the one that the task ran, as a Runnable has it.
	Script string `json:"script"`
	// Repair is the answer of the task's own route for it.
	Repair json.RawMessage `json:"repair"`
}

// RepairedScript is a script as a repair would leave it. With no version, it would be a new one.
type RepairedScript struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Text    string `json:"text"`
	Diff    string `json:"diff"`
}
