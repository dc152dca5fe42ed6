// Package client talks to the daemon, and starts or ends it.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"reins/agent"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/ui/wire"
)

// Client sends requests to one running daemon.
type Client struct {
	home   config.Home
	daemon config.Daemon
	http   *http.Client
}

// New returns a client of the daemon that was published in home.
func New(home config.Home, daemon config.Daemon) *Client {
	// Its own transport, as the default one would hand the token to a proxy.
	return &Client{home: home, daemon: daemon, http: &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Hour}}}
}

// Refusal is the daemon's answer to a request that it did not carry out.
type Refusal struct {
	Status  int
	Message string
	// Stopped says that a stop ended the request.
	Stopped bool
}

func (r *Refusal) Error() string { return r.Message }

func (c *Client) newRequest(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.daemon.URL+"/api/"+path, body)
	if err != nil {
		return nil, err
	}
	c.setHeaders(request)
	return request, nil
}

func (c *Client) setHeaders(request *http.Request) {
	request.Header.Set("Authorization", "Bearer "+c.daemon.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", wire.CommandLineAgent)
	setOrigin(request)
}

func jsonRequest[In any](ctx context.Context, c *Client, path string, in In) (*http.Request, error) {
	body, err := encode(in)
	if err != nil {
		return nil, err
	}
	return c.newRequest(ctx, http.MethodPost, path, body)
}

// do returns an answer only if it is a success. The caller must close its body.
func (c *Client) do(request *http.Request) (*http.Response, error) {
	ctx, done := c.cancelIfFrozen(request.Context())
	response, err := c.http.Do(request.WithContext(ctx))
	if err != nil {
		defer done()
		if errors.Is(context.Cause(ctx), ErrFrozen) {
			return nil, ErrFrozen
		}
		return nil, fmt.Errorf("the daemon does not answer: %w", errors.Unwrap(err))
	}
	response.Body = watchedBody{ReadCloser: response.Body, done: done}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	failure := wire.Stopped{Failure: wire.Failure{Error: response.Status}}
	_ = json.NewDecoder(response.Body).Decode(&failure) // the status will do
	return nil, &Refusal{Status: response.StatusCode, Message: failure.Error, Stopped: failure.Stopped}
}

func (c *Client) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	return c.do(request)
}

// decode sends a request, and reads its answer.
func decode[Out any](c *Client, request *http.Request) (out Out, err error) {
	response, err := c.do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&out)
	return out, err
}

func exchange[Out any](ctx context.Context, c *Client, method, path string, body io.Reader) (out Out, err error) {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return out, err
	}
	return decode[Out](c, request)
}

func get[Out any](ctx context.Context, c *Client, path string) (Out, error) {
	return exchange[Out](ctx, c, http.MethodGet, path, nil)
}

func post[Out, In any](ctx context.Context, c *Client, path string, in In) (out Out, err error) {
	request, err := jsonRequest(ctx, c, path, in)
	if err != nil {
		return out, err
	}
	return decode[Out](c, request)
}

func encode[In any](in In) (io.Reader, error) {
	body := new(bytes.Buffer)
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false) // or markup would count six times against the size limit
	return body, encoder.Encode(in)
}

func taskPath(id string) string { return "tasks/" + url.PathEscape(id) }

// Start starts a task, and returns its ID. If ctx ends meanwhile, the task
// either never acts, or its ID is returned for the caller to stop it.
func (c *Client) Start(ctx context.Context, request agent.Request) (string, error) {
	return requestRun(ctx, c, "tasks", request)
}

// Continue starts a follow-up run. The end of ctx means the same as for Start.
func (c *Client) Continue(ctx context.Context, id string, followUp agent.FollowUp) error {
	_, err := requestRun(ctx, c, taskPath(id)+"/messages", followUp)
	return err
}

// Tasks returns a page of tasks.
func (c *Client) Tasks(ctx context.Context, page store.Page) ([]store.Task, error) {
	query := url.Values{"limit": {strconv.Itoa(page.Limit)}, "before": {page.Before}, "q": {page.Search}}
	return get[[]store.Task](ctx, c, "tasks?"+query.Encode())
}

// Task returns a task without its steps.
func (c *Client) Task(ctx context.Context, id string) (store.Task, error) {
	return get[store.Task](ctx, c, taskPath(id)+"?brief")
}

// TaskDetail returns a task with its runs and steps.
func (c *Client) TaskDetail(ctx context.Context, id string) (store.TaskDetail, error) {
	return get[store.TaskDetail](ctx, c, taskPath(id))
}

// Export returns a task as a script or a page.
func (c *Client) Export(ctx context.Context, id string, query url.Values) (io.ReadCloser, error) {
	response, err := c.send(ctx, http.MethodGet, taskPath(id)+"/export?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// Delete removes a task.
func (c *Client) Delete(ctx context.Context, id string) error {
	_, err := exchange[wire.Done](ctx, c, http.MethodDelete, taskPath(id), nil)
	return err
}

// Stop stops one task or, with no ID, all.
func (c *Client) Stop(ctx context.Context, id string) (control.Report, error) {
	if id == "" {
		return post[control.Report](ctx, c, "tasks/stop-all", struct{}{})
	}
	return post[control.Report](ctx, c, taskPath(id)+"/control", wire.Control{Action: "stop"})
}

// Control pauses or resumes one task or, with no ID, all. It returns how many.
func (c *Client) Control(ctx context.Context, id, action string) (int, error) {
	if id == "" {
		all, err := post[wire.Changed](ctx, c, "tasks/"+action+"-all", struct{}{})
		return all.Changed, err
	}
	_, err := post[wire.Done](ctx, c, taskPath(id)+"/control", wire.Control{Action: action})
	return 1, err
}

// Approvals lists the requests that wait for an answer.
func (c *Client) Approvals(ctx context.Context) ([]hitl.Request, error) {
	return get[[]hitl.Request](ctx, c, "approvals")
}

// Answer settles a request.
func (c *Client) Answer(ctx context.Context, id string, answer wire.Answer) error {
	_, err := post[wire.Done](ctx, c, "approvals/"+url.PathEscape(id), answer)
	return err
}

// Grants lists the live grants.
func (c *Client) Grants(ctx context.Context) ([]hitl.Grant, error) {
	return get[[]hitl.Grant](ctx, c, "grants")
}

// Status returns the daemon's state.
func (c *Client) Status(ctx context.Context) (wire.Status, error) {
	return get[wire.Status](ctx, c, "status")
}

// Rearm has the daemon reserve the chords again.
func (c *Client) Rearm(ctx context.Context) (wire.Status, error) {
	return post[wire.Status](ctx, c, "hotkey", struct{}{})
}

// Providers lists the sources of models, as the daemon sees them.
func (c *Client) Providers(ctx context.Context) ([]wire.Provider, error) {
	all, err := get[wire.Providers](ctx, c, "providers")
	return all.Providers, err
}

// Link returns a single-use link to the dashboard, at a task if id is not empty.
func (c *Client) Link(ctx context.Context, id string) (string, error) {
	link, err := post[wire.Link](ctx, c, "links?task="+url.QueryEscape(id), struct{}{})
	return link.URL, err
}
