package condition

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"reins/tools/tooltest"
)

func TestNumbersAreReadExactlyOrNotAtAll(t *testing.T) {
	for text, want := range map[string]string{
		"12": "12", " 007\n": "7", "-1.5": "-3/2", "−1,5": "-3/2", ".5": "1/2", "0.125": "1/8", "0,125": "1/8", "1234.500": "2469/2", "1.2500": "5/4",
		"1,234.5": "2469/2", "1.234,5": "2469/2", "1,234,567": "1234567", "1.234.567": "1234567", "1 234,5": "2469/2", "1\u202f234": "1234", "1'234.5": "2469/2",
		"12,34,567": "1234567", "$5": "5", "-$5": "-5", "€ -5": "-5", "5,50\u00a0€": "11/2", "19%": "19", "9007199254740993": "9007199254740993",
		"1,234": "could mean 1234 or 1.2340", "-12.500": "could mean", "$1,000": "could mean",
		"": "not a number", "1e3": "not a number", "NaN": "not a number", "1,23,4": "not a number", "1.2.3": "not a number", "12 13": "not a number",
		"1\n234": "not a number", "1\t234": "not a number", "(5)": "not a number", "5-": "not a number", "5 apples": "not a number", "1,234,5": "not a number", "1/2": "not a number",
	} {
		number, err := parseNumber(text)
		if err == nil && number.RatString() != want || err != nil && !strings.Contains(err.Error(), want) || err != nil && !strings.Contains(want, " ") {
			t.Errorf("%q gave %v, %v", text, number, err)
		}
	}
}

func TestAValueIsCompared(t *testing.T) {
	for args, want := range map[string]string{
		`"value": "a", "equals": "a"`: "true", `"value": "a", "equals": "A"`: "false", `"value": "", "equals": ""`: "true",
		`"value": "007", "equals": "7"`: "false", `"value": "a", "equals": "a", "gone": true`: "false", `"value": "a", "equals": "b", "gone": true`: "true",
		`"value": "abc", "contains": "b"`: "true", `"value": "abc", "matches": "^b"`: "false", `"value": "R-12", "matches": "^R-\\d+$"`: "true",
		`"value": "10", "above": 9`: "true", `"value": "10", "above": "10"`: "false", `"value": "5", "above": 1, "below": 5`: "false",
		`"value": "1,234", "above": 5`: "could mean", `"value": "none", "below": 5, "gone": true`: "not a number",
		`"value": "5", "above": 1.234`: "above: \"1.234\" could mean", `"value": "a"`: "value needs", `"above": 1`: "need a value",
		`"value": "a", "contains": ""`: "every value would pass", `"value": "a", "matches": "("`: "matches: error parsing",
		`"file": "f", "contains": "a"`: "go with no file",
	} {
		var c Condition
		err := json.Unmarshal([]byte("{"+args+"}"), &c)
		if err == nil {
			err = c.Check()
		}
		got := fmt.Sprint(err)
		if err == nil {
			holds, err := c.Ask(tooltest.RunContext(t), tooltest.NewEnv(t), 0)
			got = fmt.Sprint(holds)
			if err != nil {
				got = err.Error()
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", args, got, want)
		}
	}
}
