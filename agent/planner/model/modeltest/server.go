// Package modeltest stands in for the model services, on loopback. It refuses
// what each is documented to refuse, and answers from a list of replies.
package modeltest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // the formats that the services read
	_ "image/png"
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
	Status              int
	RetryAfter, Message string
	// Silent sends nothing at all until the client hangs up.
	Silent bool
	// PingFor sends only pings for that long before the content.
	PingFor time.Duration
	Text    string
	// After the text, Stall waits for the client to hang up, and Break hangs up.
	Stall, Break bool
	Calls        []Call
	// Safety is a reason to ask the person about the first call, where the vendor has such a thing.
	Safety string
	// StopReason defaults to what the calls imply.
	StopReason string
}

// Call is a tool call, in the vendor's own words. Input is JSON.
type Call struct {
	Name, Input string
	// Function marks a tool that is not part of the vendor's computer tool.
	Function bool
}

// Seen is what matters of a request, whichever vendor it was for.
type Seen struct {
	Arrived time.Time
	Bytes   int
	Images  []image.Point
	Tools   []string
	// LastImage is the data of the last of Images. It is there only for Respond.
	LastImage []byte
	// Model, and the count of its Turns so far, are set only for Chat Completions and Ollama.
	Model string
	Turns int
	// System is the system prompt.
	System string
	// Told is the text of all that came after the model's last reply.
	Told string
	// Body is left empty when Respond answers.
	Body string
}

func (s *Seen) addImage(mime string, data []byte) error {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	s.Images, s.LastImage = append(s.Images, image.Pt(size.Width, size.Height)), data
	if err != nil || mime != "" && "image/"+format != mime || max(size.Width, size.Height) > 2000 || len(data) > 10<<20 || len(s.Images) > 100 {
		return errors.New("an image is damaged, mislabelled, too large or one too many")
	}
	return nil
}

func (s *Seen) addImageURL(url string) error {
	mime, encoded, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	return errors.Join(err, s.addImage(mime, data))
}

// Server is the stand-in.
type Server struct {
	URL string
	// Respond, if it is set before the first request, answers in place of the list.
	Respond func(Seen) Reply
	t       testing.TB

	mu       sync.Mutex
	replies  []Reply
	seen     []Seen
	requests []Request
	open     int
	loaded   bool // Ollama's model
}

// Env points every provider at the server.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL, "OPENAI_BASE_URL=" + s.URL + "/v1", "GOOGLE_GEMINI_BASE_URL=" + s.URL, "OLLAMA_HOST=" + s.URL,
		"ANTHROPIC_API_KEY=" + Key, "OPENAI_API_KEY=" + Key, "GEMINI_API_KEY=" + Key,
	}
}

// Seen returns the requests that were taken.
func (s *Server) Seen() []Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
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

// RespondWith replaces Respond, at any time.
func (s *Server) RespondWith(respond func(Seen) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Respond = respond
}

// Requests returns those that were for the Messages API, whole.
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

// vendor is one API: how its requests are checked, and its answers streamed.
type vendor struct {
	inspect func(*http.Request, []byte) (Seen, error)
	stream  func(out output, reply Reply, number int)
}

func (s *Server) vendorOf(r *http.Request) (v vendor, key string) {
	key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch path := r.URL.Path; {
	case path == "/v1/responses":
		return vendor{inspectOpenAI, streamOpenAI}, key
	case path == "/v1/chat/completions":
		return vendor{inspectChat, streamChat}, key
	case path == "/api/chat" && key == "": // a vendor's key must never reach Ollama
		return vendor{s.inspectOllama, streamOllama}, Key
	case strings.HasSuffix(path, ":streamGenerateContent"), path == "/v1beta/models":
		return vendor{inspectGemini, streamGemini}, r.Header.Get("X-Goog-Api-Key")
	}
	return vendor{s.inspectAnthropic, streamAnthropic}, key
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.serveOllamaModels(w, r) {
		return
	}
	vendor, key := s.vendorOf(r)
	switch {
	case key != Key && r.Header.Get("X-Goog-Api-Key") != "":
		refuse(w, http.StatusBadRequest, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.")
		return
	case key != Key:
		refuse(w, http.StatusUnauthorized, "authentication_error", "invalid API key "+key)
		return
	}
	switch r.URL.Path {
	case "/props":
		serveProps(w, r)
		return
	case "/v1/models", "/v1beta/models":
		fmt.Fprint(w, `{"data":[],"models":[]}`)
		return
	}
	var body bytes.Buffer
	body.Grow(int(max(0, r.ContentLength)) + bytes.MinRead)
	if _, err := body.ReadFrom(r.Body); err != nil {
		return
	}
	reply, seen, number, err := s.accept(vendor, r, body.Bytes())
	if err != nil {
		s.t.Errorf("the service would refuse this request to %s: %v", r.URL.Path, err)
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
		refuse(w, reply.Status, "api_error", cmp.Or(reply.Message, http.StatusText(reply.Status)))
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		vendor.stream(output{w, r, seen.Model}, reply, number)
	}
}

func (s *Server) accept(vendor vendor, r *http.Request, body []byte) (reply Reply, seen Seen, number int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	arrived := time.Now()
	seen, err = vendor.inspect(r, body)
	seen.Arrived, seen.Bytes = arrived, len(body)
	number = len(s.seen)
	switch {
	case err != nil:
	case len(body) > 20<<20:
		err = errors.New("the request is over 20 MB")
	case bytes.Contains(body, []byte(Key)):
		err = errors.New("the API key is in the body")
	case s.Respond != nil:
		reply = s.Respond(seen)
	case number == len(s.replies):
		err = fmt.Errorf("request %d was not expected", number+1)
	case number > 0 && s.replies[number-1].Status == http.StatusBadRequest && s.seen[number-1].Body == string(body):
		err = errors.New("a request that was rejected came again unchanged")
	default:
		reply, seen.Body = s.replies[number], string(body)
	}
	if err == nil {
		seen.LastImage = nil // a long run's would fill the memory
		s.seen = append(s.seen, seen)
		s.open++
	}
	return reply, seen, number + 1, err
}

// output is an answer on its way.
type output struct {
	w     http.ResponseWriter
	r     *http.Request
	model string
}

func (o output) send(format string, args ...any) {
	fmt.Fprintf(o.w, format, args...)
	_ = http.NewResponseController(o.w).Flush()
}

// event sends a named event; fields is empty, or begins with a comma.
func (o output) event(kind, fields string) {
	o.send("event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields)
}

// cutShort is called after the text, and reports whether the answer ends there.
func (o output) cutShort(reply Reply) bool {
	if reply.Stall {
		<-o.r.Context().Done()
	}
	return reply.Stall || reply.Break
}

// halves splits text in two, and puts each half, as a JSON string, into format.
func halves(format, text string) []string {
	runes := []rune(text)
	return []string{fmt.Sprintf(format, quote(string(runes[:len(runes)/2]))), fmt.Sprintf(format, quote(string(runes[len(runes)/2:])))}
}

// pending is the calls of the last reply that have no result yet.
type pending []string

func (p *pending) answer(id string) error {
	if len(*p) == 0 || (*p)[0] != id {
		return fmt.Errorf("the result %q answers no call, or is out of order", id)
	}
	*p = (*p)[1:]
	return nil
}

func (p *pending) checkAllAnswered() error {
	if len(*p) > 0 {
		return fmt.Errorf("the calls %q have no result", *p)
	}
	return nil
}
