package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// editor is a real application that takes text, on a desktop with a session bus.
type editor struct {
	desk
	b *testing.B
	// field is how fill names the place for the text.
	field string
	// empty removes the text.
	empty func()
	// read returns the text, and a moment by which the application had it.
	read func() (string, time.Time)
}

var editors = map[string]func(*editor){"mousepad": openMousepad, "chromium": openChromium, "writer": openWriter, "terminal": openTerminal}

// openEditor starts no daemon, as an application does more for each key once somebody listens on the accessibility bus.
func openEditor(b *testing.B, name string) *editor {
	e := &editor{desk: busDesk(b, fullHD), b: b}
	// Writer exposes no paragraph if the page in view is deleted.
	e.empty = func() { e.press("ctrl+Home", "ctrl+a", "BackSpace") }
	editors[name](e)
	e.trial("Ready.", e.xdotool(25))
	return e
}

// press uses reins once that runs, as it would take xdotool for the person, and yield.
func (e *editor) press(chords ...string) {
	for _, chord := range chords {
		if e.Daemon == nil {
			e.screen.Run("xdotool", "key", chord)
			time.Sleep(50 * time.Millisecond) // Writer acts on a shortcut only after the keys that came with it
		} else {
			e.Complete("key: {keys: " + chord + "}")
		}
	}
}

func openMousepad(e *editor) {
	file := rig.WriteFile(e.b, "note.txt", "")
	e.screen.Start("mousepad", "--disable-server", file)
	window, display := e.screen.AwaitWindow(file), e.screen.Open()
	catchUp := func() {
		_, err := display.CatchUp(e.b.Context(), window.ID)
		rig.Must(e.b, err)
	}
	e.field = "{role: field}"
	e.read = func() (string, time.Time) {
		catchUp() // GTK answers once it has handled the keys, so that saving need not count
		at := time.Now()
		e.press("ctrl+s")
		catchUp()
		return rig.ReadFile(file), at
	}
}

func openChromium(e *editor) {
	reports := new(rig.Output)
	e.screen.ShowPage("chromium", "notes.html", reports)
	e.screen.AwaitWindow("Notes")
	time.Sleep(time.Second) // it drops keys until it has painted the page
	e.field = "{name: Notes, role: field}"
	e.read = func() (string, time.Time) {
		var last struct {
			At   int64
			Text string
		}
		for line := range strings.Lines(reports.String()) {
			_ = json.Unmarshal([]byte(line), &last) // the last may not be whole yet
		}
		return last.Text, time.UnixMilli(last.At)
	}
}

func openWriter(e *editor) {
	writer := rig.StartWriter(e.b, e.screen.Env)
	writer.Text()
	e.screen.AwaitWindow("Untitled")
	e.field = "{role: document text}"
	e.read = func() (string, time.Time) { return writer.Text(), time.Now() }
}

func openTerminal(e *editor) {
	file, earlier := rig.WriteFile(e.b, "typed", ""), 0
	e.screen.Start("xfce4-terminal", "--disable-server", "-T", "Sink", "-x", "sh", "-c", `stty -icanon; exec cat > "$0"`, file)
	e.screen.AwaitWindow("Sink")
	e.empty = func() { earlier = len(rig.ReadFile(file)) }
	e.read = func() (string, time.Time) { return rig.ReadFile(file)[earlier:], time.Now() }
}

// await returns when the application had a text, or else when it had the wrong one that it has kept for a second.
func (e *editor) await(want string) (at time.Time, exact bool) {
	var held string
	for changed := time.Now(); time.Since(changed) < time.Second; time.Sleep(10 * time.Millisecond) {
		text, readAt := e.read()
		if text == want {
			return readAt, true
		}
		if text != held || at.IsZero() {
			held, at, changed = text, readAt, time.Now()
		}
	}
	return at, false
}

// typist puts a text into the application that has the keyboard.
type typist func(text string)

// trial times a typist from its call until it has returned and the emptied application has the whole text.
func (e *editor) trial(text string, enter typist) (took time.Duration, exact bool) {
	e.empty()
	e.await("")
	began := time.Now()
	enter(text)
	returned := time.Since(began)
	at, exact := e.await(text)
	return max(returned, at.Sub(began)), exact
}

func (e *editor) xdotool(delayMS int) typist {
	return func(text string) { e.screen.Run("xdotool", "type", "--delay", fmt.Sprint(delayMS), withReturns(text)) }
}

// withReturns is for xdotool, which types a line feed as a key that editors ignore. computer-use-mcp types through it.
func withReturns(text string) string { return strings.ReplaceAll(text, "\n", "\r") }

// step runs a task of one step over HTTP.
func (e *editor) step(step string) {
	id := e.Script(step)
	if end := e.Await(id, store.RunFinished); end.Status != "completed" {
		e.b.Fatalf("the task ended %s: %s", end.Status, end.Text)
	}
}

const (
	plainWords = "the of and in for with by from order price office letter number green house water small paper table music garden window " +
		"quick brown jumps over lazy seven boxes week month year room desk road Paris Monday 42 1987 paid, sent, (draft) total; $15"
	mixedWords = "Grüße café naïve Köln señor мир привет αβγ 你好 世界 東京 €20 the and with from"
)

// sentences returns n characters in lines of about 70, which no editor corrects or completes.
func sentences(words string, n int) string {
	choice, random := strings.Fields(words), rand.New(rand.NewPCG(uint64(n), 1))
	var text []rune
	for len(text) < n {
		line := "Then"
		for length(line) < 65 {
			line += " " + choice[random.IntN(len(choice))]
		}
		text = append(text, []rune(line+" too.\n")...)
	}
	return string(text[:n-1]) + "."
}

// typingRates are characters a second by typist. One whose text came out wrong has that in its name.
type typingRates map[string]float64

const wrong = "-wrong"

func (r typingRates) add(e *editor, name, text string, enter typist) (exact bool) {
	took, exact := e.trial(text, enter)
	if !exact {
		name += wrong
	}
	r[name] = float64(length(text)) / took.Seconds()
	return exact
}

// BenchmarkTyping gives characters a second in four applications, and reins's ratio to the fastest peer whose text was exact.
// xdotool's delay grows until its text is exact. Peers that pause between keys type only the text's start.
func BenchmarkTyping(b *testing.B) {
	texts := []struct{ name, text string }{
		{"20", sentences(plainWords, 20)}, {"3000", sentences(plainWords, 3000)}, {"mixed-1000", sentences(mixedWords, 1000)},
	}
	start := func(text string, n int) string { return string([]rune(text)[:min(n, length(text))]) }
	for _, name := range []string{"mousepad", "chromium", "writer", "terminal"} {
		b.Run(name, func(b *testing.B) {
			e := openEditor(b, name)
			nut, server := peerNut(b, e.screen), peerMCP(b, e.screen)
			nut(nutJob{Format: "jpeg", Width: 1, Height: 1}) // so that it has started
			rates := map[string]typingRates{}
			for _, c := range texts {
				peers := typingRates{}
				if !peers.add(e, "xdotool-0ms", c.text, e.xdotool(0)) {
					_ = slices.ContainsFunc([]int{2, 12, 40}, func(ms int) bool {
						return peers.add(e, fmt.Sprintf("xdotool-%dms", ms), start(c.text, 100), e.xdotool(ms))
					})
				}
				peers.add(e, "nut", start(c.text, 300), func(text string) { nut(nutJob{Text: text}) })
				peers.add(e, "mcp", start(c.text, 100), func(text string) { server.call("computer", peerType(withReturns(text))) })
				rates[c.name] = peers
			}
			cua := peerCua(b, e.screen) // it comes late, as it may listen on the accessibility bus too
			for _, c := range texts {
				rates[c.name].add(e, "cua", start(c.text, 80), func(text string) {
					cua.call("type_text", fmt.Sprintf(`{"scope":"desktop","text":%q}`, text))
				})
			}
			e.Serve()
			reins := func(text string) { e.step(rig.Type(text)) }
			e.trial("Ready.", reins)
			for _, c := range texts {
				b.Run(c.name, func(b *testing.B) {
					ours := typingRates{}
					if !ours.add(e, "reins", c.text, reins) {
						b.Fatal("the text is not exact")
					}
					rates[c.name].report(b, ours["reins"])
				})
			}
		})
	}
}

func (r typingRates) report(b *testing.B, ours float64) {
	best := 0.0
	for name, rate := range r {
		b.ReportMetric(rate, name+"/s")
		if !strings.HasSuffix(name, wrong) {
			best = max(best, rate)
		}
	}
	if best > 0 {
		b.ReportMetric(ours/best, "x-best-exact")
	}
	b.ReportMetric(ours, "reins/s")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkFill times a task that fills an empty field with lines of prose.
func BenchmarkFill(b *testing.B) {
	for _, name := range []string{"mousepad", "chromium", "writer"} {
		b.Run(name, func(b *testing.B) {
			e := openEditor(b, name)
			e.Serve()
			fill := func(text string) {
				quoted, _ := json.Marshal(text) // a string cannot fail
				e.step(fmt.Sprintf("fill: {element: %s, text: %s}", e.field, quoted))
			}
			for _, c := range []struct{ size, times int }{{10_000, 3}, {100_000, 1}} {
				b.Run(fmt.Sprint(c.size), func(b *testing.B) {
					if name == "writer" && c.size > 10_000 {
						b.Skip("Writer does not give that many paragraphs back")
					}
					b.ReportMetric(median(c.times, func(int) time.Duration {
						took, exact := e.trial(sentences(plainWords, c.size), fill)
						if !exact {
							b.Fatal("the text is not exact")
						}
						return took
					}), "ms")
					b.ReportMetric(0, "ns/op")
				})
			}
		})
	}
}
