package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// readable is a kind of text in the application that shows it.
type readable struct {
	name string
	// line is the format of a line as read gives it, and usual how many there are in an everyday one.
	line  string
	usual int
	// open shows a text in a window whose title has the name.
	open func(t testing.TB, screen *rig.Screen, name, text string)
}

var readables = []readable{
	{"calc", "Person %d\t%[1]d\tBonn\t12.5", 300, func(t testing.TB, screen *rig.Screen, name, text string) {
		openInOffice(t, screen, "--infilter=CSV:9,34,76", rig.WriteFile(t, name+".csv", text))
	}},
	{"writer", "This is paragraph %d, of a letter that goes on for some pages.", 30, func(t testing.TB, screen *rig.Screen, name, text string) {
		openInOffice(t, screen, rig.WriteFile(t, name+".txt", text))
	}},
	{"terminal", "line %d of what a command has printed", 900, func(t testing.TB, screen *rig.Screen, name, text string) {
		settings := filepath.Join(t.TempDir(), "xfce4", "terminal")
		rig.Must(t, os.MkdirAll(settings, 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(settings, "terminalrc"), []byte("[Configuration]\nScrollingLines=10000\n"), 0o600))
		screen.Start("env", "XDG_CONFIG_HOME="+filepath.Join(settings, "../.."), "xfce4-terminal", "--disable-server", "-T", name,
			"-x", "sh", "-c", "cat "+rig.WriteFile(t, name, text)+"; sleep 600")
	}},
	{"firefox", "This is paragraph %d, with a link in it.", 200, func(t testing.TB, screen *rig.Screen, name, text string) {
		page := "<!doctype html><title>" + name + "</title><p>" + strings.NewReplacer("\n", "<p>", "a link", "<a href=#>a link</a>").Replace(text)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
		t.Cleanup(site.Close)
		command := rig.BrowserCommand(t, "firefox", site.URL)
		screen.Start(command[0], command[1:]...)
	}},
}

func openInOffice(t testing.TB, screen *rig.Screen, args ...string) {
	profile := rig.ShortTempDir(t)
	rig.Must(t, os.CopyFS(profile, os.DirFS("../../../tools/private/firstrun/config/libreoffice/4")))
	rig.Command(t, append(slices.Clone(screen.Env), "SAL_USE_VCLPLUGIN=gtk3"), "soffice", append(args, "--nologo", "-env:UserInstallation=file://"+profile)...).Begin()
}

// show opens so many lines on a desktop of their own. It returns them, and a client that has seen them there.
func (doc readable) show(t testing.TB, lines int) (text string, client mcpClient) {
	d := busDesk(t, fullHD)
	d.Serve()
	text = numbered(doc.line, lines)
	doc.open(t, d.screen, "sample", text)
	d.screen.AwaitWindow("sample")
	client = overStdio(t, d.Reins, "--allow", "input")
	rig.Eventually(t, "its text", func() bool { return strings.Contains(client.call("read", `{}`), fmt.Sprintf(doc.line, 2)) })
	return text, client
}

var cutNote = regexp.MustCompile(`\n\[Cut at byte .* offset (\d+) for more\.\]`)

// readAll follows the offsets to the end of the active window's text, and leaves out the notes.
func (c mcpClient) readAll() string {
	var all strings.Builder
	for offset := "0"; ; {
		page := c.call("read", `{"offset":`+offset+`}`)
		cut := cutNote.FindStringSubmatchIndex(page)
		if cut == nil {
			last, _, _ := strings.Cut(page, "\n[")
			return all.String() + last
		}
		all.WriteString(page[:cut[0]])
		offset = page[cut[2]:cut[3]]
	}
}

// BenchmarkRead reads all of a document over MCP, at its usual size and at ten times that. It counts only if the text is exact.
func BenchmarkRead(b *testing.B) {
	for _, doc := range readables {
		for _, lines := range []int{doc.usual, 10 * doc.usual} {
			b.Run(fmt.Sprint(doc.name, "-", lines), func(b *testing.B) {
				text, client := doc.show(b, lines)
				b.ReportMetric(median(3, func(round int) time.Duration {
					var got string
					took := timed(func() { got = client.readAll() })
					if round > 0 && got != text { // in the first, it may still be loading
						b.Fatalf("%d bytes were read of %d, ending in %q", len(got), len(text), got[max(0, len(got)-200):])
					}
					return took
				}), "ms")
				b.ReportMetric(float64(len(text))/1000, "kB")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
