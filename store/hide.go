package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Hidden stands in the log for a secret.
const Hidden = "[secret]"

// Hide replaces each secret in text, also where it stands in quotes.
func Hide(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, Hidden)
		if !strings.Contains(text, `\`) {
			continue
		}
		if quoted := strconv.Quote(secret); len(quoted) > len(secret)+2 {
			text = strings.ReplaceAll(text, quoted[1:len(quoted)-1], Hidden)
		}
	}
	return text
}

// jsonText matches a string in valid JSON, with the name that it is the value of, or as a name itself.
var jsonText = regexp.MustCompile(`(?:"(\w+)"\s*:\s*)?("(?:[^"\\]|\\.)*")(\s*:)?`)

// fixedWords are the fields whose values are reins's own. A password may happen to be a part of one.
var fixedWords = []string{"type", "status", "reason", "task_id", "id", "at", "started_at", "finished_at", "tool", "decision", "desktop", "action", "role", "image", "button"}

// ChangeText applies change to all text in valid JSON, and leaves its form alone.
func ChangeText(data []byte, change func(string) string) []byte {
	var out []byte
	done := 0
	for _, at := range jsonText.FindAllSubmatchIndex(data, -1) {
		var text string
		if at[6] >= 0 || at[2] >= 0 && slices.Contains(fixedWords, string(data[at[2]:at[3]])) || json.Unmarshal(data[at[4]:at[5]], &text) != nil {
			continue
		}
		if changed := change(text); changed != text {
			quoted, _ := json.Marshal(changed) // a string cannot fail
			out, done = append(append(out, data[done:at[4]]...), quoted...), at[5]
		}
	}
	if done == 0 {
		return data
	}
	return append(out, data[done:]...)
}

// textColumns are all the places where a task's words are kept.
var textColumns = []struct {
	table, column string
	isJSON        bool
}{
	{"tasks", "title", false}, {"tasks", "search", false}, {"task_specs", "spec", true}, {"task_runs", "message", false}, {"task_runs", "detail", false},
	{"task_replies", "text", false}, {"task_steps", "summary", false}, {"task_steps", "output", false}, {"task_steps", "error", false},
	{"task_steps", "args", true}, {"task_steps", "replay", true}, {"events", "data", true},
}

// Scrub removes what has turned out to be secret from all that is logged of a task so far.
func (s *Store) Scrub(taskID string, secrets []string) error {
	err := s.write(func(b *batch) {
		for _, place := range textColumns {
			change := func(text string) string { return Hide(text, secrets) }
			if hide := change; place.isJSON {
				change = func(text string) string { return string(ChangeText([]byte(text), hide)) }
			} else if place.column == "search" {
				lower := strings.Split(strings.ToLower(strings.Join(secrets, "\x00")), "\x00")
				change = func(text string) string { return Hide(text, lower) }
			}
			b.rewrite(taskID, place.table, place.column, change)
		}
		// A reply came in pieces, none of which need hold a whole secret. Its last event has all of its text.
		b.exec(`DELETE FROM events WHERE task_id = ?1 AND data ->> 'type' = ?2 AND data ->> '$.reply.n' IN
			(SELECT n FROM task_replies WHERE task_id = ?1 AND instr(text, ?3) > 0)`, taskID, ReplyText, Hidden)
	})
	if err == nil {
		s.writeMu.Lock()
		defer s.writeMu.Unlock()
		// The old pages are still in the WAL. If a reader is in the way, they are written over in time.
		_, _ = s.writer.ExecContext(context.Background(), `PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return err
}

func (b *batch) rewrite(taskID, table, column string, change func(string) string) {
	type cell struct {
		row  int64
		text string
	}
	owner := "task_id"
	if table == "tasks" {
		owner = "id"
	}
	var cells []cell
	if b.err == nil {
		cells, b.err = collect(b.ctx, b.tx, func(rows *sql.Rows, c *cell) error { return rows.Scan(&c.row, &c.text) },
			`SELECT rowid, `+column+` FROM `+table+` WHERE `+owner+` = ?`, taskID)
	}
	for _, c := range cells {
		if changed := change(c.text); changed != c.text {
			b.exec(`UPDATE `+table+` SET `+column+` = ? WHERE rowid = ?`, changed, c.row)
		}
	}
}
