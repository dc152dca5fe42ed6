package api

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

const (
	loginPath = "/login"
	linkLife  = 15 * time.Minute
)

// secret is a hash, so that looking one up tells nothing of the others.
type secret [sha256.Size]byte

func hashed(text string) secret { return sha256.Sum256([]byte(text)) }

// sessions are the browsers that are let in, and the links that let one in.
// They end with the daemon.
type sessions struct {
	mu       sync.Mutex
	links    map[secret]time.Time // to when each expires
	browsers map[secret]bool
}

// Link is a way into the dashboard for one browser.
type Link struct {
	URL string `json:"url"`
}

// NewLink returns a single-use link; with a task's ID it leads to that task.
func (s *Server) NewLink(taskID string) Link {
	code := rand.Text()
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	if s.sessions.links == nil {
		s.sessions.links, s.sessions.browsers = map[secret]time.Time{}, map[secret]bool{}
	}
	maps.DeleteFunc(s.sessions.links, func(_ secret, expiry time.Time) bool { return time.Now().After(expiry) })
	s.sessions.links[hashed(code)] = time.Now().Add(linkLife)
	// A browser carries the fragment over the redirect.
	link := url.URL{Scheme: "http", Host: s.Host, Path: loginPath, RawQuery: "code=" + code, Fragment: taskID}
	return Link{URL: link.String()}
}

func (s *Server) createLink(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusCreated, s.NewLink(r.URL.Query().Get("task")))
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) error {
	code, session := hashed(r.URL.Query().Get("code")), rand.Text()
	known := s.hasSession(r)
	s.sessions.mu.Lock()
	valid := time.Now().Before(s.sessions.links[code])
	delete(s.sessions.links, code)
	if valid && !known {
		s.sessions.browsers[hashed(session)] = true
		http.SetCookie(w, &http.Cookie{Name: s.cookieName(), Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
	}
	s.sessions.mu.Unlock()
	if !valid && !known {
		return refuse(http.StatusUnauthorized, "this link has been used or has expired: run `reins`, or choose Open dashboard in the tray, for a new one")
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// cookieName keeps two daemons apart, as cookies take no notice of ports.
func (s *Server) cookieName() string {
	_, port, _ := net.SplitHostPort(s.Host)
	return "reins_" + port
}

func (s *Server) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(s.cookieName())
	if err != nil {
		return false
	}
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	return s.sessions.browsers[hashed(cookie.Value)]
}
