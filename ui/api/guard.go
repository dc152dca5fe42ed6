package api

import (
	"crypto/subtle"
	"mime"
	"net/http"
	"net/netip"
	"strings"

	"reins/control/proc"
	"reins/tools/desktops"
	"reins/ui/web"
)

const contentPolicy = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; object-src 'none'; frame-ancestors 'none'"

// ServeHTTP is the guard chain: host, origin, credentials, content type, and only then a route.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy":      contentPolicy,
		"X-Frame-Options":              "DENY",
		"X-Content-Type-Options":       "nosniff",
		"Cross-Origin-Resource-Policy": "same-origin",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Referrer-Policy":              "same-origin",
		"Cache-Control":                "no-store",
	} {
		w.Header().Set(name, value)
	}
	if err := s.guard(w, r); err != nil {
		// A person who opens a wrong address gets the dashboard, which says how to sign in, or else plain text.
		switch status := statusOf(err); {
		case !strings.Contains(r.Header.Get("Accept"), "text/html"):
			fail(w, err)
		case status == http.StatusUnauthorized:
			_ = web.WritePage(w, status, "") // a client that has gone needs no answer
		default:
			http.Error(w, err.Error(), status)
		}
	}
}

// personOnly guards a route that the agent could otherwise use to its own advantage by clicking in the dashboard.
func (s *Server) personOnly(handle route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := s.refuseOwnInput(!s.hasToken(r)); err != nil {
			return err
		}
		return handle(w, r)
	}
}

// refuseOwnInput refuses a request that came from a click or a key press, if reins itself could have sent that input.
func (s *Server) refuseOwnInput(viaDesktop bool) error {
	if viaDesktop && s.Desktop.JustPressed() {
		return refuse(http.StatusForbidden, "%s", desktops.NotByPerson)
	}
	return nil
}

// refuseTasksProgram refuses a request from a task's command or browser, even one that has come by a credential.
func (s *Server) refuseTasksProgram(r *http.Request) error {
	// Both are addresses on loopback, as the daemon listens nowhere else.
	client, _ := netip.ParseAddrPort(r.RemoteAddr)
	server, _ := netip.ParseAddrPort(s.Host)
	if proc.IsTreesClient(client, server) {
		return refuse(http.StatusForbidden, "a task cannot change the settings, and this came from a program of one")
	}
	return nil
}

func (s *Server) guard(w http.ResponseWriter, r *http.Request) error {
	// Refusing any other host name prevents DNS rebinding.
	if r.Host != s.Host {
		return refuse(http.StatusForbidden, "this server answers only as http://%s", s.Host)
	}
	if !s.sameOrigin(r) {
		return refuse(http.StatusForbidden, "requests from other sites, and other ports, are refused")
	}
	if _, pattern := s.pages.Handler(r); pattern != "" {
		s.pages.ServeHTTP(w, r)
		return nil
	}
	if !s.hasToken(r) && !s.sessions.has(credential(r)) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(http.StatusUnauthorized, "run `reins`, or choose Open dashboard in the tray, to be let in; a program sends the token from daemon.json as `Authorization: Bearer TOKEN`")
	}
	if r.Method != http.MethodGet && !isJSON(r) {
		return refuse(http.StatusUnsupportedMediaType, "send the body as `Content-Type: application/json`")
	}
	if _, pattern := s.mux.Handler(r); pattern == "" {
		return refuse(http.StatusNotFound, "there is no route %s %s", r.Method, r.URL.Path)
	}
	s.mux.ServeHTTP(w, r)
	return nil
}

// sameOrigin also refuses "same-site", which to a browser is every local port.
func (s *Server) sameOrigin(r *http.Request) bool {
	origins, site := r.Header.Values("Origin"), r.Header.Get("Sec-Fetch-Site")
	return (len(origins) == 0 || origins[0] == "http://"+s.Host) && (site == "" || site == "same-origin" || site == "none")
}

func (s *Server) hasToken(r *http.Request) bool {
	return subtle.ConstantTimeCompare([]byte(credential(r)), []byte(s.Token)) == 1
}

// credential returns the token or the session that a request carries. A page can
// set only one header on a WebSocket, the list of protocols, so there it follows ours.
func credential(r *http.Request) string {
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return bearer
	}
	_, session, _ := strings.Cut(r.Header.Get("Sec-WebSocket-Protocol"), ",")
	return strings.TrimSpace(session)
}

// isJSON also accepts a request with no body, unless its type is text/plain.
func isJSON(r *http.Request) bool {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return kind == "application/json" || r.ContentLength == 0 && kind != "text/plain"
}
