package export

import (
	"encoding/json"
	"strings"
	"testing"

	"reins/tools"
)

func TestAMessageIsCheckedWithoutItsData(t *testing.T) {
	d := newData(map[string]string{"who": "ada"}, nil)
	for text, want := range map[string]string{
		"Your reference is R-4711":        "Your reference is",
		"Saved":                           "Saved",
		"Saved 3 rows.":                   "Saved",
		"Thanks, ada, we will write soon": "we will write soon",
		"Order placed for Acme Ltd":       "Order placed for",
		"Acme Ltd":                        "",
		"Total: 491.17":                   "",
		"Customer: Acme and sons":         "",
	} {
		if got := d.message([]string{text}); got != want {
			t.Errorf("%q is checked as %q, want %q", text, got, want)
		}
	}
}

func TestATitleKeepsAParameterForItsMarkButNoSecretAndAPictureHoldsNeither(t *testing.T) {
	d := newData(map[string]string{"file": "/home/ada/march.ods", "city": "Rome"}, []string{"hunter two"})
	for recorded, want := range map[string]string{
		"*march.ods - Calc (Soffice window)": "/home/ada/march.ods - Calc (window)",
		"Rome (Thunar window)":               "Rome (window)",
		"Romeo (Thunar window)":              "Romeo (window)",
		"Key hunter two (Safe dialog)":       "Key * (dialog)",
		"Ledger":                             "Ledger",
	} {
		if got := d.window(recorded); got != want {
			t.Errorf("%q becomes %q, want %q", recorded, got, want)
		}
	}
	args := objectOf(json.RawMessage(`{"image":"a","window":"Map (Atlas window)","or":[{"window":"Map (Atlas window)","x":1,"y":2,"size":[3,4]}],"count":2}`))
	for shows, want := range map[string]string{
		"City":      `{"image":"a","window":"Map (window)","count":2}`,
		"City rome": `{"window":"Map (window)","x":1,"y":2,"size":[3,4],"count":2}`,
	} {
		if got, _ := d.place(args, shows); string(got.json()) != want {
			t.Errorf("a picture of %q gives %s, want %s", shows, got.json(), want)
		}
	}
}

func TestATitleThatFollowsAValueIsCheckedByItsMark(t *testing.T) {
	step := Step{Tool: "type", Args: json.RawMessage(`{"text":"Bills 2027\n"}`)}
	step.seen = tools.Replay{Window: "inbox - Files (Thunar window)", Outcome: &tools.Outcome{Renamed: "Bills 2027 (3) - Files (Thunar window)"}}
	text, err := Write("", []Step{step}, map[string]string{"folder": "Bills 2027"})
	if want := `expect: {window: "{{folder}}* - Files (window)"}`; err != nil || !strings.Contains(string(text), want) {
		t.Errorf("%v\n%s", err, text)
	}
}
