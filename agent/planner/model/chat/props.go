package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"reins/agent/planner/model/conversation"
	"reins/control"
)

const (
	// propsWait bounds the question for a server that never answers it.
	propsWait   = 10 * time.Second
	loadingWait = 5 * time.Minute
	loadingPoll = 250 * time.Millisecond
	maxProps    = 1 << 20
)

// props is what llama-server says of its model. Other servers say nothing, which leaves it empty.
type props struct {
	ModelPath  string `json:"model_path"`
	Modalities struct {
		Vision *bool `json:"vision"`
	} `json:"modalities"`
	Settings struct {
		Context int `json:"n_ctx"`
	} `json:"default_generation_settings"`
	// Error is set while the model is being loaded.
	Error struct {
		Type string `json:"type"`
	} `json:"error"`
}

// awaitProps waits until the server has loaded its model.
func awaitProps(ctx context.Context, options conversation.Options) (props, error) {
	for deadline := time.Now().Add(loadingWait); time.Now().Before(deadline); {
		found := askProps(ctx, options)
		if found.Error.Type != "unavailable_error" {
			return found, context.Cause(ctx)
		}
		// Loading can take minutes, which the setup clock does not allow for.
		control.ExtendClocks(ctx, loadingPoll)
		if err := control.Sleep(ctx, loadingPoll); err != nil {
			return props{}, err
		}
	}
	return props{}, conversation.Final(fmt.Errorf("the chat server is still loading its model after %s", loadingWait))
}

// askProps ignores every failure: the first turn meets it again, and explains it.
func askProps(ctx context.Context, options conversation.Options) (found props) {
	ctx, cancel := context.WithTimeout(ctx, propsWait)
	defer cancel()
	// A server with several models must be told which.
	address := strings.TrimSuffix(strings.TrimRight(options.BaseURL, "/"), "/v1") + "/props?model=" + url.QueryEscape(options.Model)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return found
	}
	if options.Key != "" {
		request.Header.Set("Authorization", "Bearer "+options.Key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return found
	}
	defer response.Body.Close()
	_ = json.NewDecoder(io.LimitReader(response.Body, maxProps)).Decode(&found)
	return found
}
