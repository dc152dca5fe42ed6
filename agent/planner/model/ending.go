package model

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// notDone finds planner.NotDone as models write it, with Markdown or without. Only at the start may it be in
// small letters: further on, that is apt to be a heading in a report.
var notDone = regexp.MustCompile(`^\W*(?i:not[ _]done)[*_]*\s*[:.,—–-]?[*_]*|[*_]*\bNOT[ _]DONE[*_]*:[*_]*`)

// checkGivenUp returns an error if a model's last words say that it has not done the task.
func checkGivenUp(lastWords string) error {
	// A server that does not know the model's format leaves its thinking in the text.
	parts := strings.Split(lastWords, "</think>")
	around := notDone.Split(parts[len(parts)-1], 2)
	if len(around) == 1 {
		return nil
	}
	return errors.New("the model gave up: " + cmp.Or(strings.TrimSpace(around[1]), strings.TrimSpace(around[0]), "it gave no reason"))
}
