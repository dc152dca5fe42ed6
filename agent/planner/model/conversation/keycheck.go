package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"reins/store/config"
)

// lacksScope is OpenAI's answer to a sound key that may not list models.
var lacksScope = regexp.MustCompile(`(?i)missing scopes`)

// TryKey sends a request that asks for nothing, with a key in its header. The error is
// config.ErrKeyRefused if the service refuses the key; any other says why it gave no verdict.
func TryKey(ctx context.Context, method, address string, header http.Header) error {
	var empty io.Reader
	if method == http.MethodPost {
		empty = strings.NewReader("{}")
		header.Set("Content-Type", "application/json")
	}
	request, err := http.NewRequestWithContext(ctx, method, address, empty)
	if err != nil {
		return err
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("%s does not answer: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status alone will do
	status := response.StatusCode
	answer := fmt.Sprintf("%s answered %d: %s", request.URL.Host, status, shorten(cmp.Or(messageOf(body), http.StatusText(status))))
	switch {
	case status == http.StatusOK || lacksScope.Match(body):
		return nil
	case status == http.StatusUnauthorized || badKey.Match(body):
		return fmt.Errorf("%w: %s", config.ErrKeyRefused, answer)
	case empty != nil && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity):
		return nil
	}
	return errors.New(answer)
}
