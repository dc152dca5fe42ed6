package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"reins/tools"
)

const (
	maxResults = 8
	// maxQueryLength is Tavily's limit.
	maxQueryLength = 400
)

// Engines are the search services, in the order in which their keys are looked for.
var Engines = []string{"tavily", "exa"}

type search struct {
	Query string `json:"query"`
}

func (s search) Check(tools.View) error {
	if n := utf8.RuneCountInString(strings.TrimSpace(s.Query)); n == 0 || n > maxQueryLength {
		return fmt.Errorf("query must have from 1 to %d characters", maxQueryLength)
	}
	return nil
}

func (s search) Describe() string { return "Search the web for " + tools.Quote(s.Query) }

func (search) HasValue() bool { return true }

func (s search) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	for _, engine := range Engines {
		if key, err := env.Resources.Key(engine); err != nil {
			return tools.Result{}, err
		} else if key != "" {
			text, err := s.ask(ctx, engine, key)
			return tools.Result{Text: text, Value: tools.ValueOf(text)}, cmp.Or(context.Cause(ctx), err)
		}
	}
	return tools.Result{}, errors.New("there is no key for a search service: run `reins login tavily` or `reins login exa`")
}

func (s search) request(ctx context.Context, engine, key string) (*http.Request, error) {
	query, _ := json.Marshal(s.Query) // a string cannot fail
	body, header := fmt.Appendf(nil, `{"query":%s,"max_results":%d}`, query, maxResults), http.Header{"Authorization": {"Bearer " + key}}
	base := cmp.Or(os.Getenv("TAVILY_BASE_URL"), "https://api.tavily.com")
	if engine == "exa" {
		body, header = fmt.Appendf(nil, `{"query":%s,"numResults":%d,"contents":{"text":{"maxCharacters":1000}}}`, query, maxResults), http.Header{"X-Api-Key": {key}}
		base = cmp.Or(os.Getenv("EXA_BASE_URL"), "https://api.exa.ai")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+"/search", bytes.NewReader(body))
	if err == nil {
		header.Set("Content-Type", "application/json")
		request.Header, request.Close = header, true
	}
	return request, err
}

func (s search) ask(ctx context.Context, engine, key string) (string, error) {
	request, err := s.request(ctx, engine, key)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("%s does not answer: %w", engine, errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	var answer struct {
		Results []struct{ Title, URL, Content, Text string }
	}
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return "", fmt.Errorf("%s refused the key: run `reins login %[1]s`", engine)
	case err != nil || response.StatusCode != http.StatusOK || json.Unmarshal(body, &answer) != nil:
		return "", fmt.Errorf("%s answered %s: %s", engine, response.Status, tools.Shorten(string(body), 300))
	}
	var text strings.Builder
	for i, result := range answer.Results {
		excerpt := tools.Shorten(strings.Join(strings.Fields(result.Content+result.Text), " "), 1000)
		fmt.Fprintf(&text, "%d. %s\n%s\n%s\n\n", i+1, result.Title, result.URL, excerpt)
	}
	return tools.Cap(cmp.Or(strings.TrimSpace(text.String()), "Nothing was found.")), nil
}
