package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"testing"

	"reins/agent"
	"reins/store/config"
)

// serve returns a client of a stand-in daemon that checks the token.
func serve(t *testing.T, handle http.HandlerFunc) *Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" {
			t.Errorf("%s came without the token", r.URL)
		}
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return New(config.Home(t.TempDir()), config.Daemon{URL: server.URL, Token: "token"})
}

func TestARefusalKeepsItsStatusAndWords(t *testing.T) {
	for body, want := range map[string]Refusal{
		`{"error":"no"}`:                {Status: 409, Message: "no"},
		`{"error":"no","stopped":true}`: {Status: 409, Message: "no", Stopped: true},
		`not JSON`:                      {Status: 409, Message: "409 Conflict"},
	} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusConflict) })
		_, startErr := c.Start(t.Context(), agent.Request{})
		_, streamErr := c.Events(t.Context(), "a", 0)
		for _, err := range []error{startErr, streamErr} {
			if got, ok := errors.AsType[*Refusal](err); !ok || *got != want || err.Error() != want.Message {
				t.Errorf("%s gave %#v", body, err)
			}
		}
	}
}

func TestAnInterruptedStartStillReturnsTheIDOfItsTask(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		interrupt()
		<-r.Context().Done()
		fmt.Fprint(w, `{"id":"begun"}`)
	})
	if id, err := c.Start(ctx, agent.Request{}); id != "begun" || err != nil {
		t.Fatalf("got %q, %v", id, err)
	}
}

func TestTheClientAndTheAPILinkNoVendorsSDK(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "reins/ui/client", "reins/ui/api").Output()
	if err != nil || !bytes.Contains(listing, []byte("r3labs/sse")) {
		t.Fatalf("go list: %v", err)
	}
	if found := regexp.MustCompile(`.*(anthropic|openai|genai|ollama|modelcontextprotocol|chromedp|nats-io).*`).Find(listing); found != nil {
		t.Errorf("%s is linked", found)
	}
}
