package conversation

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"reins/agent/planner"
	"reins/tools"
)

// What a dialect may return, besides its SDK's own errors.
var (
	// ErrTooLong makes the conversation go on from a summary.
	ErrTooLong = errors.New("the conversation does not fit the model's context")
	// ErrCutOff is final: the answer's last call may be half written, so none of it is acted on.
	ErrCutOff = Final(errors.New("the model's answer was cut off at its length limit: ask for less at a time"))
	// ErrEmpty has the model asked to go on, and is final the second time in a row.
	ErrEmpty = Final(errors.New("the model's answer was empty, so the task may not be done: look, and tell it how to go on"))
	// ErrUnreadableCall is worth another try.
	ErrUnreadableCall = errors.New("the model wrote a call that its own service could not read")

	errStreamEnded = errors.New("the stream ended before the answer did")
	errBadJSON     = errors.New("the arguments are not valid JSON")
)

type finalError struct{ error }

// Final marks a failure that trying again would not mend.
func Final(err error) error { return finalError{err} }

// Declined is the error for a refusal or a content filter. why is in the vendor's words, and may be empty.
func Declined(why string) error {
	const declined = "the model declined to go on with this task"
	if why == "" {
		return Final(errors.New(declined))
	}
	return Final(fmt.Errorf("%s: %s", declined, shorten(why)))
}

// UnknownEnding is the error for an ending that a dialect does not know.
func UnknownEnding(reason string) error {
	return Final(fmt.Errorf("the model's answer ended for the reason %q, so the task may not be done", tools.Shorten(reason, 100)))
}

// Service is how a vendor is named in messages.
type Service struct {
	Name string
	// The advice for a refused key, an unknown model, and no connection.
	BadKey, NoModel, Unreachable string
}

var (
	tooLong  = regexp.MustCompile(`(?i)too long|context[ _](length|window|size)|exceeds the (maximum number of|available)|too many (total )?(tokens|images)`)
	badKey   = regexp.MustCompile(`(?i)API key (not valid|expired|was reported as leaked)`)
	noQuota  = regexp.MustCompile(`insufficient_quota`)
	noVision = regexp.MustCompile(`(?i)image input is not supported|not a multimodal|support image`)
	// Gemini says in the body what the others say in Retry-After. Inside a stream, OpenAI says it only in words.
	retryDelay = regexp.MustCompile(`(?i)(?:"retryDelay":\s*"|try again in )((?:[0-9.]+ ?(?:ms|[hms]))+)`)
)

// rejected reports whether the request itself was found wrong.
func (c *call) rejected() bool {
	return (c.status == http.StatusBadRequest || c.status == http.StatusUnprocessableEntity) && !badKey.Match(c.body)
}

// explain adds advice to a failure, and makes it a planner.Transient if trying again may help.
func (s Service) explain(err error, c *call) error {
	switch {
	case errors.Is(err, ErrTooLong) || errors.As(err, new(finalError)):
		return err
	case c.status == 0 && noQuota.MatchString(err.Error()):
		return fmt.Errorf("%s answered: %s", s.Name, shorten(err.Error()))
	case c.status == 0 && tooLong.MatchString(err.Error()) && !retryDelay.MatchString(err.Error()):
		return fmt.Errorf("%w: %s", ErrTooLong, shorten(err.Error()))
	case c.status == 0 && strings.Contains(err.Error(), "connection refused"):
		return &planner.Transient{Err: fmt.Errorf("%s does not answer (%w); %s", s.Name, err, s.Unreachable)}
	case c.status == 0:
		return &planner.Transient{Err: fmt.Errorf("no whole answer from %s: %s", s.Name, shorten(err.Error())), After: delayIn(err.Error())}
	}
	return s.explainStatus(c)
}

func (s Service) explainStatus(c *call) error {
	status := c.status
	failure := fmt.Errorf("%s answered %d: %s", s.Name, status, shorten(cmp.Or(messageOf(c.body), http.StatusText(status))))
	transient := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
	switch {
	case status == http.StatusUnauthorized || badKey.Match(c.body):
		return fmt.Errorf("%w; %s", failure, s.BadKey)
	case noVision.Match(c.body):
		return fmt.Errorf("%w; for a model that cannot see, set `vision: no` under its name in config.yaml", failure)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w; %s", failure, s.NoModel)
	case status == http.StatusRequestEntityTooLarge || status != http.StatusTooManyRequests && tooLong.Match(c.body):
		return fmt.Errorf("%w: %w", ErrTooLong, failure)
	case !transient || noQuota.Match(c.body) || c.header.Get("X-Should-Retry") == "false":
		return failure
	}
	seconds, _ := strconv.ParseFloat(c.header.Get("Retry-After"), 64) // 0 leaves it to the back-off
	stated := time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
	return &planner.Transient{Err: failure, After: max(stated, delayIn(string(c.body)))}
}

// maxDelay bounds the wait that a service can ask for.
const maxDelay = time.Hour

// delayIn returns the wait that a service's message asks for, or 0.
func delayIn(message string) time.Duration {
	found := retryDelay.FindStringSubmatch(message)
	if found == nil {
		return 0
	}
	delay, _ := time.ParseDuration(strings.ToLower(strings.ReplaceAll(found[1], " ", ""))) // 0 leaves it to the back-off
	return min(delay, maxDelay)
}

// shorten cuts a vendor's message for use in an error. The message may quote a key or another secret.
func shorten(message string) string { return tools.Shorten(message, 500) }

// messageOf reads {"error":{"message":...}} and {"error":"..."}. OpenRouter's own message says
// only that its provider failed, and the provider's is in metadata.raw.
func messageOf(body []byte) string {
	var nested struct {
		Error struct {
			Message  string
			Metadata struct{ Raw json.RawMessage }
		}
	}
	var flat struct{ Error string }
	if json.Unmarshal(body, &nested) != nil {
		_ = json.Unmarshal(body, &flat) // or else the body speaks for itself
	}
	message := cmp.Or(nested.Error.Message, flat.Error, strings.TrimSpace(string(body)))
	inner := string(nested.Error.Metadata.Raw)
	_ = json.Unmarshal(nested.Error.Metadata.Raw, &inner) // it is a string, an object, or missing
	if inner == "" || inner == "null" {
		return message
	}
	return message + ": " + messageOf([]byte(inner))
}

// Unfinished is the error for a stream that ended early, with err or for no reason given.
func Unfinished(err error) error { return cmp.Or(err, errStreamEnded) }
