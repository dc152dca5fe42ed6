//go:build chores

package chores

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"
)

const claimForm = `<!DOCTYPE html><meta charset=utf-8><title>Expense claim</title><h1>Expense claim</h1>
<form method=post enctype=multipart/form-data>
<p><label>Your name <input name=name></label>
<p><label>Reason <textarea name=reason></textarea></label>
<p><label><input type=checkbox name=urgent> Pay this week</label>
<p><label>Receipt <input type=file name=receipt></label>
<p><button>Send claim</button></form>`

// usedFirefox is the profile of somebody who has been through the welcome.
const usedFirefox = `user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`

// claimServer takes a second over each claim, as a real one may, and passes on what it got.
func claimServer(t testing.TB, claims chan<- string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.Method != http.MethodPost {
			fmt.Fprint(w, claimForm)
			return
		}
		var receipt []byte
		if file, _, err := r.FormFile("receipt"); err == nil {
			receipt, _ = io.ReadAll(file)
		}
		claims <- fmt.Sprintf("%q %q %q %q", r.FormValue("name"), r.FormValue("reason"), r.FormValue("urgent"), receipt)
		time.Sleep(time.Second)
		fmt.Fprint(w, `<title>Claim received</title><body style="background: #cfc"><h1>Your reference is R-4711</h1>`)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestFirefoxSendsAFormWithAnUploadOnce(t *testing.T) { testChore(t, firefoxChore) }

func firefoxChore(f folder) chore {
	// Firefox's calls to its maker end here.
	noWayOut := httptest.NewServer(http.NotFoundHandler())
	f.test.Cleanup(noWayOut.Close)
	claims := make(chan string, 8)
	site := claimServer(f.test, claims)
	profile := filepath.Dir(f.write("firefox/user.js", usedFirefox))
	receipt := f.write("receipt.txt", "taxi 23.50")
	return chore{
		env: []string{"http_proxy=" + noWayOut.URL, "https_proxy=" + noWayOut.URL},
		turns: []turn{{
			steps: []string{step("launch", `{"command":"firefox-esr","args":["--profile",%q,%q]}`, profile, site.URL)},
			shows: []string{"Expense claim"},
			cua:   cuaDoes("Expense claim", `await launch("firefox-esr", "--profile", %q, %q); await shown("Expense claim"); await pause()`, profile, site.URL),
		}, {
			steps: []string{fill("Your name", "Zoë Müller"), fill("Reason", "Taxi\nto Köln"), click("Pay this week"),
				click("Browse…"), awaitWindow("File Upload"), typed(receipt), key("enter")},
			cua: cuaDoes("Expense claim", `await type("\tZoë Müller\tTaxi\nto Köln\t \t "); await shown("File Upload"); await chooseFile(%q); await gone("File Upload")`, receipt),
		}, {
			steps: []string{click("Send claim")},
			read:  readWindow,
			shows: []string{"Claim received", "R-4711"},
			cua:   cuaDoes("Claim received", `await type("\t\n")`).thenReads("R-4711"),
		}},
		outcome: func() (received string) {
			for len(claims) > 0 {
				received += <-claims
			}
			return received
		},
		want: `"Zoë Müller" "Taxi\r\nto Köln" "on" "taxi 23.50"`,
	}
}
