package conversation

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"reins/agent/planner"
)

// The redactor finds the start of a cut secret only before an ellipsis.
func TestEveryCutIsMarkedWithAnEllipsis(t *testing.T) {
	long := strings.Repeat("ж", 3000)
	var service Service
	for name, text := range map[string]string{
		"a declined task":  Declined(long).Error(),
		"an odd ending":    UnknownEnding(long).Error(),
		"a long prompt":    service.explain(errors.New("too long "+long), &call{}).Error(),
		"a broken stream":  service.explain(errors.New(long), &call{}).Error(),
		"an error status":  service.explain(errors.New("failed"), &call{status: 401, body: []byte(long)}).Error(),
		"a remark":         describeRemark(long, 300),
		"a call's input":   describeAnswer(Answer{ToolCall: ToolCall{Args: []byte(long)}}, 300),
		"a call's outcome": describeAnswer(Answer{Text: long}, 300),
	} {
		if strings.Contains(text, long) || !strings.Contains(text, "ж…") {
			t.Errorf("%s has no marked cut: %q", name, text)
		}
	}
}

func TestAServiceSaysWhetherAndWhenToRetry(t *testing.T) {
	const never = -1
	for name, c := range map[string]struct {
		response call
		want     time.Duration
	}{
		"no delay":            {call{status: 503}, 0},
		"a delay in the body": {call{status: 429, body: []byte(`{"retryDelay": "1.5s"}`)}, 1500 * time.Millisecond},
		"a delay of years":    {call{status: 429, header: http.Header{"Retry-After": {"1e12"}}}, time.Hour},
		"a limit on tokens":   {call{status: 429, body: []byte("too many tokens per minute")}, 0},
		"no retry":            {call{status: 500, header: http.Header{"X-Should-Retry": {"false"}}}, never},
		"Gemini's bad key":    {call{status: 400, body: []byte("API key not valid")}, never},
	} {
		got := time.Duration(never)
		if transient, ok := errors.AsType[*planner.Transient](Service{}.explain(errors.New("failed"), &c.response)); ok {
			got = transient.After
		}
		if got != c.want {
			t.Errorf("%s: the delay is %v, want %v", name, got, c.want)
		}
	}
}
