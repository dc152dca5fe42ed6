package browser

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"reins/tools"
)

func TestFaultyCallsNameTheirFault(t *testing.T) {
	for args, want := range map[string]string{
		`{"action":"press"}`:                                             "must be one of",
		`{"action":"click"}`:                                             "needs ref",
		`{"action":"click","ref":1,"name":"a"}`:                          "needs ref",
		`{"action":"click","ref":1,"count":9}`:                           "1 to 3",
		`{"action":"fill","ref":1}`:                                      "needs text",
		`{"action":"fill","fields":[{"ref":1,"text":"a"},{"text":"b"}]}`: "field 2: needs ref",
		`{"action":"fill","ref":1,"fields":[{"ref":2,"text":"a"}]}`:      "not both",
		`{"action":"key"}`:                                               "needs keys",
		`{"action":"key","keys":"escpae"}`:                               "escape",
		`{"action":"key","keys":"mute"}`:                                 "cannot be sent",
		`{"action":"drag","ref":1}`:                                      "needs to",
		`{"action":"upload","ref":1}`:                                    "path is empty",
		`{"action":"dialog"}`:                                            "needs accept",
		`{"action":"wait"}`:                                              "needs text, or ms",
		`{"action":"read","save_to":"a.b"}`:                              "takes no save_to",
	} {
		if _, _, err := (tools.Registry{Tool()}).Prepare("browser", json.RawMessage(args), tools.View{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, and not %q", args, err, want)
		}
	}
}

func TestSelectAllIsTheSystemsOwnChord(t *testing.T) {
	for system, want := range map[string]int64{"linux": ctrlBit, "windows": ctrlBit, "darwin": metaBit} {
		event := selectAllOn(system).last().down()
		if event.Modifiers != want || event.Text != "" || !slices.Equal(event.Commands, []string{"selectAll"}) {
			t.Errorf("on %s it is %+v", system, event)
		}
	}
}
