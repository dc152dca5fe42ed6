package jsontext

import "testing"

func TestEveryValueIsChangedWhateverItsName(t *testing.T) {
	const data = `{"id": "a", "n":1.10, "env":{"status" : "b\"\u003c"}, "args":["c",{"x":"d"},"e"], "same":"\u0041"}`
	const want = `{"id": "id=a", "n":1.10, "env":{"status" : "status=b\"\u003c"}, "args":["args=c",{"x":"x=d"},"args=e"], "same":"\u0041"}`
	got := Change([]byte(data), func(field, text string) string {
		if field == "same" {
			return text
		}
		return field + "=" + text
	})
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}
