package store

import (
	"encoding/json"
)

// Cursor is where a script stands: the step that it is to do next. It is
// committed with each step, and with each decision to retry or to skip.
type Cursor struct {
	// Row is that of the script's table, from 1, and 0 for a script with none.
	Row int `json:"row,omitempty"`
	// Step counts from 1, in reading order, with the steps inside an if or a repeat.
	// It lies past the last step, or Row past the last row, once the script is done.
	Step int `json:"step"`
	// Tried says that the step, or its row, was begun and not finished, so that there is something to retry or to skip.
	Tried bool `json:"tried,omitempty"`
	// Sent is how many of the step's characters, presses or notches have gone out. A retry sends the rest.
	Sent int `json:"sent,omitempty"`
	// SentUnknown says that reins ended while they were going out.
	SentUnknown bool `json:"sent_unknown,omitempty"`
	// HalfDone says that a step of the row has had an effect, or may have.
	HalfDone bool `json:"half_done,omitempty"`
	// Kept has the values that steps have kept, in this row if there is a table. The log has them with their secrets masked.
	Kept map[string]string `json:"kept,omitempty"`
	// Rounds counts those that each repeat under way has begun, by its step.
	Rounds map[int]int `json:"rounds,omitempty"`
	// Window is the one that the script was working in, or nil.
	Window *Window `json:"window,omitempty"`
}

// Masked returns the cursor with mask applied to its kept values. For nil it returns nil.
func (c *Cursor) Masked(mask func(string) string) *Cursor {
	if c == nil || len(c.Kept) == 0 {
		return c
	}
	masked := *c
	masked.Kept = make(map[string]string, len(c.Kept))
	for name, value := range c.Kept {
		masked.Kept[name] = mask(value)
	}
	return &masked
}

// Window lets a later run recognize a window.
type Window struct {
	ID    uint64 `json:"id"`
	PID   int    `json:"pid,omitempty"`
	App   string `json:"app"`
	Title string `json:"title"`
}

// MoveCursor stores a cursor between a step's start and its end.
func (s *Store) MoveCursor(taskID string, cursor *Cursor) error {
	return s.write(func(b *batch) { b.cursor(taskID, cursor) })
}

// cursor does nothing for nil, which is what a task that is no script has.
func (b *batch) cursor(taskID string, cursor *Cursor) {
	if cursor == nil {
		return
	}
	data, _ := json.Marshal(cursor) // numbers and text cannot fail
	b.exec(`INSERT OR REPLACE INTO task_cursors (task_id, cursor) VALUES (?, ?)`, taskID, jsonText(data))
}

// cursorColumn scans a cursor; NULL leaves nil.
type cursorColumn struct{ into **Cursor }

func (c cursorColumn) Scan(value any) error {
	if text, ok := value.(string); ok {
		return json.Unmarshal([]byte(text), c.into)
	}
	return nil
}
