// Package anthropictest stands in for the paid Messages API, on loopback. It
// refuses what the real service refuses, and answers from a list of replies.
package anthropictest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Key is the one API key that the server takes.
const Key = "sk-ant-test-0123456789abcdef"

// The usage of every reply.
const (
	InputTokens  = 120
	OutputTokens = 30
)

// Reply is the server's answer to one request.
type Reply struct {
	// Status, if not 0, is an error in place of a stream.
	Status     int
	RetryAfter string
	// Silent sends nothing at all until the client hangs up.
	Silent bool
	// PingFor sends only pings for that long before the content.
	PingFor time.Duration
	Text    string
	// After the text, Stall waits for the client to hang up, and Break hangs up.
	Stall, Break bool
	Calls        []Call
	// StopReason defaults to what the calls imply.
	StopReason string
}

// Call is a tool_use block. Input is JSON.
type Call struct {
	Name, Input string
	// Function marks a tool that is not in the computer toolset.
	Function bool
}

// Server is the stand-in.
type Server struct {
	URL string
	t   testing.TB

	mu       sync.Mutex
	replies  []Reply
	requests []Request
	open     int
}

// Start serves until the test ends. A request that breaks a rule fails the test.
func Start(t testing.TB, replies ...Reply) *Server {
	s := &Server{t: t, replies: replies}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Add appends to the replies.
func (s *Server) Add(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// Requests returns the requests that were taken.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Open counts the requests that are being answered.
func (s *Server) Open() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

func refuse(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, quote(message))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); key != Key {
		refuse(w, http.StatusUnauthorized, "authentication_error", "invalid API key "+key)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	reply, number, err := s.take(r, body)
	if err != nil {
		s.t.Errorf("the Messages API would refuse this request: %v", err)
		refuse(w, http.StatusBadRequest, "invalid_request_error", err.Error())
		return
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open--
	}()
	switch {
	case reply.Silent:
		<-r.Context().Done()
	case reply.Status != 0:
		w.Header().Set("Retry-After", reply.RetryAfter)
		refuse(w, reply.Status, "api_error", http.StatusText(reply.Status))
	default:
		stream(w, r, reply, number)
	}
}

func (s *Server) take(r *http.Request, body []byte) (reply Reply, number int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request, err := check(r, body, s.requests)
	if err != nil {
		return reply, 0, err
	}
	if len(s.requests) == len(s.replies) {
		return reply, 0, fmt.Errorf("request %d was not expected", len(s.requests)+1)
	}
	s.requests = append(s.requests, request)
	s.open++
	return s.replies[len(s.requests)-1], len(s.requests), nil
}

func stream(w http.ResponseWriter, r *http.Request, reply Reply, number int) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
		_ = http.NewResponseController(w).Flush()
	}
	index := -1
	block := func(start string, deltas ...string) {
		index++
		send("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		for _, delta := range deltas {
			send("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		}
	}
	end := func() { send("content_block_stop", `,"index":%d`, index) }
	halves := func(format, text string) []string {
		runes := []rune(text)
		return []string{fmt.Sprintf(format, quote(string(runes[:len(runes)/2]))), fmt.Sprintf(format, quote(string(runes[len(runes)/2:])))}
	}

	send("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`, number, InputTokens)
	for until := time.Now().Add(reply.PingFor); time.Now().Before(until); time.Sleep(20 * time.Millisecond) {
		send("ping", "")
	}
	block(`{"type":"thinking","thinking":"","signature":""}`, `{"type":"thinking_delta","thinking":"Hm."}`, `{"type":"signature_delta","signature":"`+signature+`"}`)
	end()
	block(`{"type":"text","text":""}`, halves(`{"type":"text_delta","text":%s}`, reply.Text)...)
	if reply.Stall {
		<-r.Context().Done()
	}
	if reply.Stall || reply.Break {
		return
	}
	end()
	stopReason := "end_turn"
	for i, call := range reply.Calls {
		toolset := `,"toolset_name":"computer"`
		if call.Function {
			toolset = ""
		}
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}%s}`, number, i, call.Name, toolset),
			halves(`{"type":"input_json_delta","partial_json":%s}`, call.Input)...)
		end()
		stopReason = "tool_use"
	}
	if reply.StopReason != "" {
		stopReason = reply.StopReason
	}
	send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stopReason, OutputTokens)
	send("message_stop", "")
}
