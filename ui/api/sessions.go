package api

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"reins/ui/web"
	"reins/ui/wire"
)

const (
	loginPath    = "/login"
	linkLifetime = 15 * time.Minute
)

// secretHash is stored in place of a secret, so that the time of a lookup reveals nothing about it.
type secretHash [sha256.Size]byte

func hashed(text string) secretHash { return sha256.Sum256([]byte(text)) }

// sessions are the signed-in browsers, and the unused sign-in links.
// They end with the daemon. A page keeps its session in its origin's storage, and
// sends it as a header: a cookie would go to every other port of this address.
type sessions struct {
	mu       sync.Mutex
	links    map[secretHash]time.Time // to when each expires
	browsers map[secretHash]bool
}

func (s *sessions) newCode() string {
	code := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links == nil {
		s.links, s.browsers = map[secretHash]time.Time{}, map[secretHash]bool{}
	}
	maps.DeleteFunc(s.links, func(_ secretHash, expiry time.Time) bool { return time.Now().After(expiry) })
	s.links[hashed(code)] = time.Now().Add(linkLifetime)
	return code
}

// redeem trades a link's code for a new session, once.
func (s *sessions) redeem(code string) (session string, valid bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !time.Now().Before(s.links[hashed(code)]) {
		return "", false
	}
	delete(s.links, hashed(code))
	session = rand.Text()
	s.browsers[hashed(session)] = true
	return session, true
}

func (s *sessions) has(session string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.browsers[hashed(session)]
}

// NewLink returns a single-use link; with a task's ID it leads to that task.
func (s *Server) NewLink(taskID string) wire.Link {
	link := url.URL{Scheme: "http", Host: s.Host, Path: loginPath, RawQuery: "code=" + s.sessions.newCode(), Fragment: taskID}
	return wire.Link{URL: link.String()}
}

func (s *Server) createLink(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusCreated, s.NewLink(r.URL.Query().Get("task")))
}

// login answers a used link with the page too, as only the page knows whether its browser is signed in already.
func (s *Server) login(w http.ResponseWriter, r *http.Request) error {
	session, valid := s.sessions.redeem(r.URL.Query().Get("code"))
	if !valid {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return web.WritePage(w, http.StatusUnauthorized, "")
	}
	return web.WritePage(w, http.StatusOK, session)
}
