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

func TestADelayThatIsGivenInWordsIsObeyed(t *testing.T) {
	for words, want := range map[string]time.Duration{
		"Rate limit reached on tokens per min. Please try again in 11.054s. Visit": 11054 * time.Millisecond,
		"Too many tokens. Please try again in 28ms.":                               28 * time.Millisecond,
		"Please try again in 1m30s":                                                90 * time.Second,
		"Rate limit exceeded. Try again in 35 seconds.":                            35 * time.Second,
		"Try again in a while":                                                     0,
	} {
		for _, response := range []*call{{}, {status: 429, body: []byte(words)}} {
			transient, ok := errors.AsType[*planner.Transient](Service{}.explain(errors.New(words), response))
			if !ok || transient.After != want {
				t.Errorf("%q with the status %d gave %+v, want a delay of %v", words, response.status, transient, want)
			}
		}
	}
}

func TestTheErrorBehindOpenRoutersIsShown(t *testing.T) {
	for _, raw := range []string{`"No tools"`, `"{\"error\":{\"message\":\"No tools\"}}"`, `{"error":{"message":"No tools"}}`} {
		body := `{"error":{"message":"Provider returned error","metadata":{"raw":` + raw + `}}}`
		if got := messageOf([]byte(body)); got != "Provider returned error: No tools" {
			t.Errorf("%s gave %q", body, got)
		}
	}
}
