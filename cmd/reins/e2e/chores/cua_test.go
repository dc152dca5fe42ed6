//go:build chores

package chores

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// cuaTurn is a turn as cua-driver does it best: in one script, with keys sent to the desktop, as its actions on elements take far longer.
type cuaTurn struct {
	script string
	// window is the title of the one to look at.
	window string
	// The look is the element that holds text, or else the clipboard if it must hold copied, or else a picture.
	text   string
	copied []string
}

// cuaDoes is a turn that leads to a window.
func cuaDoes(window, script string, values ...any) cuaTurn {
	return cuaTurn{window: window, script: fmt.Sprintf(script, values...)}
}

func (t cuaTurn) thenReads(text string) cuaTurn {
	t.text = text
	return t
}

func (t cuaTurn) thenPastes(copied []string) cuaTurn {
	t.copied = copied
	return t
}

// cuaPrelude begins each script. A script waits for a window wherever it can, and pauses only where an application drops early keys.
// GTK's file chooser ignores an Enter that comes within 200 ms of the name, and reins waits as long.
const cuaPrelude = `let last;
const launch = (name, ...additional_arguments) => cua.call("launch_app", {name, additional_arguments});
const shown = async (window) => last = await cua.call("get_app", {window, timeout_ms: 8000});
const gone = async (window) => { do await cua.sleep(100); while ((await cua.listWindows()).some(({title}) => title.includes(window))) };
const lookAt = async (window) => { const {pid, window_id} = last?.title.startsWith(window) ? last : await shown(window); return {pid, window_id} };
const pause = (share = 1) => cua.sleep(Math.round(share * %d));
const rowsWith = async (window, query) => {
	for (const end = Date.now() + 8000; Date.now() < end; await cua.sleep(100)) {
		const state = await cua.call("get_window_state", {...await lookAt(window), query, include_screenshot: false, max_elements: 1000, timeout_ms: 20000});
		const rows = state.tree_markdown.split("\n").filter((row) => row.includes(query));
		if (rows.length) return rows.map((row) => row.trim());
	}
	throw new Error("no element has " + query);
};
const type = (text) => cua.call("type_text", {scope: "desktop", text});
const key = (keys) => keys.includes("+") ? cua.call("hotkey", {scope: "desktop", keys: keys.split("+")}) : cua.call("press_key", {scope: "desktop", key: keys});
const chooseFile = async (path) => { await type(path); await cua.sleep(200); await key("return") };
`

// runCua does some turns in one script, and then the last one's look.
func (c *client) runCua(turns []turn, pause time.Duration) error {
	script := fmt.Sprintf(cuaPrelude, pause.Milliseconds())
	for _, turn := range turns {
		script += turn.cua.script + ";\n"
	}
	last := turns[len(turns)-1].cua
	switch {
	case last.text != "":
		script += fmt.Sprintf(`return rowsWith(%q, %q)`, last.window, last.text)
	case last.copied == nil:
		script += fmt.Sprintf(`await cua.call("get_window_state", {...await lookAt(%q), include_accessibility_tree: false, include_screenshot: true})`, last.window)
	}
	args, err := json.Marshal(map[string]any{"script": script, "timeout_ms": 120_000})
	if err != nil {
		return err
	}
	text, ok := c.call("run_script", string(args))
	if ok && last.copied != nil {
		// A script may not read the clipboard.
		text, ok = c.call(cuaClipboard, `{"include_text":true}`)
		ok = ok && !slices.ContainsFunc(last.copied, func(part string) bool { return !strings.Contains(text, part) })
	}
	if !ok {
		return fmt.Errorf("call %d: %.300s", c.calls, text)
	}
	return nil
}

// cuaClipboard is the one tool whose answer is only in the structured part of its result.
const cuaClipboard = "clipboard_read"

func clipboardIn(structured any) string {
	fields, _ := structured.(map[string]any)
	text, _ := fields["text"].(string)
	return text
}
