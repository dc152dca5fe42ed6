package model

import (
	"strings"
	"testing"
)

func TestAModelEndsAsNotDoneWithItsReason(t *testing.T) {
	for words, want := range map[string]string{
		"NOT DONE: there is no such file.":             "there is no such file.",
		"**NOT DONE:** the site is down":               "the site is down",
		"Not done - I lack the password":               "I lack the password",
		"I saved two of them.\n\nNOT DONE: the third.": "the third.",
		"NOT DONE":                                      "it gave no reason",
		"<think>Hm.</think>\nNot done: no.":             "no.",
		"Saved.":                                        "",
		"What was not done is now red.":                 "",
		"Your list says:\nNot done: milk":               "",
		"<think>Is it NOT DONE: or not?</think> Saved.": "",
	} {
		got := ""
		if err := checkGivenUp(words); err != nil {
			got = strings.TrimPrefix(err.Error(), "the model gave up: ")
		}
		if got != want {
			t.Errorf("%q gave the reason %q, want %q", words, got, want)
		}
	}
}
