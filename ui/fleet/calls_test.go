package fleet

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/hitl"
	"reins/ui/fleet/fleetinfo"
)

func TestASlowAndLargeResponseComesInParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := strings.Repeat("0123456789", 25)
		calls := &openCalls{byName: map[string]*openCall{}, handler: func(context.Context, string, fleetinfo.Call, func(hitl.Scope) error) fleetinfo.Response {
			time.Sleep(5*partWait - time.Millisecond)
			return fleetinfo.Response{Status: http.StatusOK, Body: []byte(body)}
		}}
		err := calls.begin("one", "ann", func(handle fleetinfo.CallHandler) fleetinfo.Response {
			return handle(t.Context(), "", fleetinfo.Call{}, nil)
		})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := calls.nextPart("one", "cy", 100); err == nil {
			t.Error("another member got a part")
		}
		got, asked := "", 0
		for more := "one"; more != ""; asked++ {
			part, err := calls.nextPart(more, "ann", 100)
			if err != nil {
				t.Fatal(err)
			}
			got, more = got+string(part.Body), part.More
		}
		if got != body || asked != 4+3 || len(calls.byName) != 0 {
			t.Errorf("after %d orders got %q, and %d calls are open", asked, got, len(calls.byName))
		}
		time.Sleep(responseKeptFor)
	})
}
