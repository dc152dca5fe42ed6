package rig

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/tools/desktop/atspi"
)

// Sinks are the toolkits in which there is a sink.
var Sinks = []string{"gtk2", "gtk3", "gtk4", "qt5", "qt6", "wx", "fltk", "sdl", "motif", "tk", "xterm", "swing", "chromium", "firefox", "writer"}

func formSource(t testing.TB, name string) string {
	data, err := forms.ReadFile("forms/" + name)
	Must(t, err)
	return string(data)
}

// Sink opens a window that takes lines of text. It returns a part of its title, and a function that gives the lines so far.
func (s *Screen) Sink(toolkit string) (title string, lines func() string) {
	t, out := s.t, new(Output)
	command := []string{"/usr/bin/python3", WriteFile(t, "sink", formSource(t, "sink.py")), toolkit}
	switch toolkit {
	case "writer":
		writer := StartWriter(t, s.Env)
		writer.Text()
		return "Untitled", writer.Text
	case "xterm":
		file := WriteFile(t, "typed", "")
		s.Start("xterm", "-T", "Sink", "-e", "sh", "-c", `cat > "$0"`, file)
		return "Sink", func() string { return ReadFile(file) }
	case "chromium", "firefox":
		s.ShowPage(toolkit, "sink.html", out)
		return "Sink", out.String
	case "tk":
		command = []string{"wish", WriteFile(t, "sink", formSource(t, "sink.tcl"))}
	case "swing":
		command = []string{"java", WriteFile(t, "Sink.java", formSource(t, "Sink.java"))}
	}
	sink := Command(t, slices.Concat(s.Env, atspi.Variables), command[0], command[1:]...)
	sink.Stdout = out
	sink.Begin()
	return "Sink", out.String
}

// ShowPage opens one of the rig's pages in chromium or firefox. What the page posts goes to out.
func (s *Screen) ShowPage(browser, page string, out io.Writer) {
	site := servePage(s.t, page, out)
	command := chromiumCommand(s.t, site.URL)
	if browser == "firefox" {
		command = firefoxCommand(s.t, site.URL)
	}
	Command(s.t, slices.Concat(s.Env, atspi.Variables, []string{"GNOME_ACCESSIBILITY=1"}), command[0], command[1:]...).Begin()
}

func servePage(t testing.TB, name string, out io.Writer) *httptest.Server {
	page := formSource(t, name)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(out, r.Body)
		_, _ = io.WriteString(w, page)
	}))
	t.Cleanup(site.Close)
	return site
}

func chromiumCommand(t testing.TB, url string) []string {
	command := []string{"chromium", "--app=" + url, "--user-data-dir=" + ShortTempDir(t), "--window-size=600,500", "--no-first-run", "--disable-gpu",
		"--host-resolver-rules=" + loopbackOnly, "--password-store=basic"}
	for _, flag := range quietBrowser {
		command = append(command, "--"+flag)
	}
	if os.Geteuid() == 0 {
		command = append(command, "--no-sandbox")
	}
	return command
}

// firefoxCommand gives Firefox a proxy that refuses everything, so that it reaches nothing but the loopback address.
func firefoxCommand(t testing.TB, url string) []string {
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	port := proxy.URL[strings.LastIndex(proxy.URL, ":")+1:]
	var settings strings.Builder
	for name, value := range map[string]string{
		"network.proxy.type": "1", "network.proxy.http": `"127.0.0.1"`, "network.proxy.http_port": port, "network.proxy.ssl": `"127.0.0.1"`, "network.proxy.ssl_port": port,
		"network.proxy.failover_direct": "false", "network.proxy.allow_bypass": "false", "network.dns.disabled": "true", "network.trr.mode": "5",
		"network.captive-portal-service.enabled": "false", "network.connectivity-service.enabled": "false", "datareporting.policy.dataSubmissionEnabled": "false",
		"browser.aboutwelcome.enabled": "false", "browser.preonboarding.enabled": "false", "browser.shell.checkDefaultBrowser": "false",
		"browser.startup.homepage_override.mstone": `"ignore"`, "signon.rememberSignons": "false",
	} {
		fmt.Fprintf(&settings, "user_pref(%q, %s);\n", name, value)
	}
	profile := ShortTempDir(t)
	Must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(settings.String()), 0o600))
	return []string{"firefox-esr", "--no-remote", "--profile", profile, url}
}

// WithInputMethod starts ibus or fcitx5, and has the screen's later programs use it. It needs WithBus.
func (s *Screen) WithInputMethod(name string) {
	module := strings.TrimSuffix(name, "5")
	s.Env = append(s.Env, "XMODIFIERS=@im="+module, "GTK_IM_MODULE="+module, "QT_IM_MODULE="+module)
	if name == "ibus" {
		s.Start("ibus-daemon", "--xim", "--panel=disable", "--emoji-extension=disable")
	} else {
		s.Start(name, "--disable=notificationitem,wayland,waylandim")
	}
	Eventually(s.t, "the input method", func() bool { return strings.Contains(s.Run("xprop", "-root", "XIM_SERVERS"), module) })
	if name == "ibus" {
		// With no panel, nothing else chooses the engine that a desktop would have.
		Eventually(s.t, "IBus's engine", func() bool { return s.Start("ibus", "engine", "xkb:us::eng").Code() == 0 })
	}
}
