package rig

import (
	"fmt"

	"github.com/chromedp/chromedp"
)

// Fill replaces a field's text, as pasting over it does.
func (b *Browser) Fill(selector, text string) {
	b.t.Helper()
	b.Click(selector)
	b.Eval(fmt.Sprintf(`($(%s).select(), document.execCommand("insertText", false, %s))`, quoted(selector), quoted(text)))
}

// Pick chooses one of a list's options, by its value.
func (b *Browser) Pick(selector, value string) {
	b.t.Helper()
	b.Place(selector)
	b.Eval(fmt.Sprintf(`($(%s).value = %s, ["input", "change"].forEach((type) => $(%[1]s).dispatchEvent(new Event(type, {bubbles: true}))))`, quoted(selector), quoted(value)))
}

// ChooseFiles answers a file chooser.
func (b *Browser) ChooseFiles(selector string, paths ...string) {
	b.t.Helper()
	b.Place(selector)
	b.Do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// Kept returns all that the page holds beyond its own life: its storage and its address.
func (b *Browser) Kept() string {
	b.t.Helper()
	return b.Eval(`JSON.stringify([sessionStorage, localStorage, location.href])`)
}
