package anthropic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"reins/agent/planner"
)

// watchBody calls alive for each piece of the answer. The SDK hides pings, so
// its events cannot tell a thinking model from a dead connection.
func watchBody(alive func()) option.Middleware {
	return func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		response, err := next(request)
		if err == nil {
			alive()
			response.Body = watchedBody{ReadCloser: response.Body, alive: alive}
		}
		return response, err
	}
}

type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b watchedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if n > 0 {
		b.alive()
	}
	return n, err
}

// explain words a failure with its cure, and marks it if trying again may help.
func explain(err error, model string) error {
	refusal, answered := errors.AsType[*sdk.Error](err)
	if !answered {
		return &planner.Transient{Err: fmt.Errorf("no answer from Anthropic: %w", err)}
	}
	status := refusal.StatusCode
	said := fmt.Errorf("the Anthropic API answered %d: %.500s", status, cmp.Or(refusal.Message, refusal.RawJSON(), http.StatusText(status)))
	switch status {
	case http.StatusUnauthorized:
		return fmt.Errorf("%w; give reins a valid API key with `reins login`, or in ANTHROPIC_API_KEY when the daemon starts", said)
	case http.StatusNotFound:
		return fmt.Errorf("%w; check the model's name, %q, and ANTHROPIC_BASE_URL if you have set it", said, model)
	case http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w; the conversation has outgrown one request, so start a new task for the rest", said)
	case http.StatusOK: // an error in mid-stream
		said = fmt.Errorf("the Anthropic API broke off its answer: %.500s", cmp.Or(refusal.Message, refusal.RawJSON()))
		if refusal.Type() == "invalid_request_error" {
			return said
		}
		return &planner.Transient{Err: said}
	}
	retry := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
	if !retry || refusal.Response.Header.Get("X-Should-Retry") == "false" {
		return said
	}
	seconds, _ := strconv.ParseFloat(refusal.Response.Header.Get("Retry-After"), 64) // 0 leaves it to the back-off
	return &planner.Transient{Err: said, After: time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))}
}
