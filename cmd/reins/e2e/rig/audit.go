package rig

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// look is one way in which a person may have set up their browser.
type look struct {
	name, scheme    string
	width, fontSize int64
}

// looks ends with the one that a test goes on in.
var looks = []look{{"dark", "dark", 1280, 16}, {"narrow", "light", 380, 16}, {"large", "light", 1400, 24}, {"light", "light", 1280, 16}}

const axeViolations = `axe.run({preload: false, resultTypes: ["violations"]}).then(({violations}) =>
	violations.flatMap((rule) => rule.nodes.map((node) => rule.id + " at " + node.target + ": " + node.failureSummary)).join("\n"))`

const scrollsSideways = `[document.documentElement, $("#content")].some((box) => box.scrollWidth > box.clientWidth)`

// Audit fails the test if axe-core finds fault with the page as it stands, or if it scrolls sideways:
// in light, dark, narrow and large text. Under REINS_SHOTS it saves NAME-light.png and so on.
// It is for a browser from Browse.
func (b *Browser) Audit(name string) {
	b.t.Helper()
	b.loadAxe()
	for _, look := range looks {
		b.Scheme(look.scheme)
		b.Do(chromedp.EmulateViewport(look.width, 800))
		_, err := chromedp.Call(b.ctx, page.SetFontSizes, page.SetFontSizesParams{FontSizes: &page.FontSizes{Standard: look.fontSize}})
		Must(b.t, err)
		b.Eval(`new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))`)
		b.Shot(name + "-" + look.name)
		Equal(b.t, name+", "+look.name+": scrolls sideways", b.Eval(scrollsSideways), "false")
		Equal(b.t, name+", "+look.name+": what axe-core finds", b.Eval(axeViolations), "")
	}
}

func (b *Browser) loadAxe() {
	b.t.Helper()
	if b.Eval("typeof axe") != "undefined" {
		return
	}
	_, here, _, _ := runtime.Caller(0)
	source, err := os.ReadFile(filepath.Join(filepath.Dir(here), "../axe/node_modules/axe-core/axe.min.js"))
	if err != nil {
		b.t.Fatalf("run `npm ci` in cmd/reins/e2e/axe: %v", err)
	}
	_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(source)+"\n;true"))
	Must(b.t, err)
}
