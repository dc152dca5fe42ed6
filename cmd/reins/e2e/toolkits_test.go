package e2e

import (
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// mixedLines have letters that the layout lacks at the start, in the middle and at the end, and
// more of them than there are spare key codes. No editor corrects them.
var mixedLines = []string{
	"Grüße aus Köln\n", "Thanks👍\n", "Émile à Noël ß\n", "Привет мир αβγ € Čč\n", "A👍b👍👍c\n",
	"一丁丂七丄丅丆万丈三上下丌不与丏丐丑丒专且丕世丗丘丙业丛东丝丞丟丠両丢丣两严並丧丨丩个丫丬中丮丯丰丱串丳临丵丶丷丸丹为主丼丽举丿乀乁乂乃乄久乆乇么义乊之乌乍乎乏乐\n",
}

// quickPairs stand for each way that a key can take: straight, through XIM, and through a toolkit's own module.
var quickPairs = []string{"xterm/ibus", "tk/ibus", "gtk3/ibus", "qt5/ibus", "writer/none"}

// With REINS_ALL_TOOLKITS set, as by `make test-toolkits`, this tries every pair.
func TestTextArrivesWholeAndInOrder(t *testing.T) {
	for _, toolkit := range rig.Sinks {
		for _, method := range []string{"none", "ibus", "fcitx5"} {
			pair := toolkit + "/" + method
			if os.Getenv("REINS_ALL_TOOLKITS") == "" && !slices.Contains(quickPairs, pair) {
				continue
			}
			t.Run(pair, func(t *testing.T) {
				t.Parallel()
				d := busDesk(t, image.Pt(1280, 800))
				if method != "none" {
					d.screen.WithInputMethod(method)
				}
				d.Serve()
				title, lines := d.screen.Sink(toolkit)
				d.screen.AwaitWindow(title)
				keymap, text := d.screen.Keymap(), strings.Join(mixedLines, "")
				d.Complete("focus: {title: " + title + "}")
				for _, line := range mixedLines {
					d.Complete(rig.Type(strings.TrimSuffix(line, "\n")), "key: {keys: enter}")
				}
				d.Complete(rig.Type(text))
				defer func() {
					for i, line := range slices.Collect(strings.Lines(lines())) {
						rig.Equal(t, "a line", line, mixedLines[i%len(mixedLines)])
					}
				}()
				rig.Eventually(t, "every line", func() bool { return strings.Count(lines(), "\n") >= 2*len(mixedLines) })
				rig.Equal(t, "the keymap is as it was", d.screen.Keymap() == keymap, true)
			})
		}
	}
}

// Chromium shows a page's title before it has painted the page, and drops keys until then.
func TestTextWaitsForAPageThatHasJustOpened(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script("wait: {for: {window: Sink}}", rig.Type("first keys\n"))
	_, lines := d.screen.Sink("chromium")
	d.Ended(id, "completed")
	rig.Eventually(t, "the line", func() bool { return lines() != "" })
	rig.Equal(t, "the line", lines(), "first keys\n")
}
