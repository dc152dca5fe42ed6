package store

import (
	"database/sql/driver"
	"strings"

	"modernc.org/sqlite"
)

// taskText is all the text of the task t. A search reads the log itself and no index
// of it, so that a secret which is removed from the log cannot be found either.
const taskText = `concat_ws(' ', t.title,
	(SELECT group_concat(concat_ws(' ', message, detail), ' ') FROM task_runs WHERE task_id = t.id),
	(SELECT group_concat(text, ' ') FROM task_replies WHERE task_id = t.id),
	(SELECT group_concat(concat_ws(' ', summary, action, output, error), ' ') FROM task_steps WHERE task_id = t.id))`

// matchesSearch is the condition that the task t has the words in ?2. It tries the short search column first.
const matchesSearch = `(?2 = '' OR has_words(t.search, ?2) OR has_words(` + taskText + `, ?2))`

func init() {
	sqlite.MustRegisterDeterministicScalarFunction("has_words", 2, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		text, _ := args[0].(string)
		search, _ := args[1].(string)
		return Page{Search: search}.Matches(text), nil
	})
}

// Matches reports whether text has each word of the search, whole or as part of one, in any order and letter case.
func (p Page) Matches(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(p.Search)) {
		if !strings.Contains(text, strings.Trim(word, `"“”,`)) {
			return false
		}
	}
	return true
}
