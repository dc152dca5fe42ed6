// Package browser is the tool that works a real Chromium, in a profile of its own on the run's desktop.
// It reads pages and sends input through DevTools, and that input passes the seat's gate and ring like any other.
package browser

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/files"
	"reins/tools/keys"
	"reins/tools/web"
)

var (
	inputActions = []string{"click", "fill", "hover", "key", "drag", "scroll", "upload", "dialog"}
	actions      = slices.Concat([]string{"navigate", "read", "find", "wait"}, inputActions, []string{"back", "screenshot", "tabs", "new_tab", "switch_tab", "close_tab"})
)

// The limits of the arguments.
const (
	maxFields  = 200
	maxPresses = 1000
	maxWaitMS  = 24 * 60 * 60 * 1000
)

type browse struct {
	Action string `json:"action" jsonschema:"navigate, read, find, wait, click, fill, hover, key, drag, scroll, upload, dialog, back, screenshot, tabs, new_tab, switch_tab or close_tab"`
	URL    string `json:"url,omitempty"`
	Ref    int    `json:"ref,omitempty" jsonschema:"the target's number on the page"`
	Name   string `json:"name,omitempty" jsonschema:"or its whole name or text"`
	Nth    int    `json:"nth,omitempty" jsonschema:"among namesakes, from 1"`

	Text   *string `json:"text,omitempty" jsonschema:"to fill (or an option, an ISO date, true to tick; a final line break presses Enter), type by key, find, wait for or answer"`
	Fields []entry `json:"fields,omitempty" jsonschema:"fill many at once"`
	Keys   string  `json:"keys,omitempty" jsonschema:"such as enter or ctrl+a"`
	Count  int     `json:"count,omitempty" jsonschema:"of clicks or key presses"`
	Button string  `json:"button,omitempty"`
	To     *target `json:"to,omitempty" jsonschema:"drag: where to drop"`
	DX     int     `json:"dx,omitempty"`
	DY     int     `json:"dy,omitempty" jsonschema:"scroll, drag: pixels down"`
	Path   string  `json:"path,omitempty" jsonschema:"the file to upload"`
	SaveTo string  `json:"save_to,omitempty" jsonschema:"a new file, or a folder, for a download"`
	Accept *bool   `json:"accept,omitempty"`
	Gone   bool    `json:"gone,omitempty" jsonschema:"wait for text to go"`
	MS     int     `json:"ms,omitempty" jsonschema:"longest wait"`
	Tab    int     `json:"tab,omitempty"`
	Offset int     `json:"offset,omitempty" jsonschema:"read: the byte to begin at"`
}

// target is how a call names an element.
type target struct {
	Ref  int    `json:"ref,omitempty"`
	Name string `json:"name,omitempty"`
	Nth  int    `json:"nth,omitempty"`
}

// entry is one field of a fill, with its text.
type entry struct {
	target
	Text *string `json:"text"`
}

// Tool returns the tool.
func Tool() tools.Tool {
	tool := tools.Define[browse]("browser", hitl.Net, "Work a web browser. A new page comes as text, its controls numbered; later actions return what changed.")
	tool.SendsInput, tool.Desktop = true, tools.AnyDesktop
	return tool
}

func (b browse) is(names ...string) bool { return slices.Contains(names, b.Action) }

func (b browse) target() target { return target{Ref: b.Ref, Name: b.Name, Nth: b.Nth} }

// fields returns all that a fill is to fill.
func (b browse) fields() []entry {
	if len(b.Fields) > 0 {
		return b.Fields
	}
	return []entry{{b.target(), b.Text}}
}

// text returns "" if the call has none.
func (b browse) text() string { return *cmp.Or(b.Text, new("")) }

// sought is what find or wait looks for.
func (b browse) sought() string { return strings.TrimSpace(cmp.Or(b.text(), b.Name)) }

func (b browse) upload() files.Transfer { return files.Transfer{Path: b.Path, Kind: hitl.Read} }

func (b browse) download() files.Transfer { return files.Transfer{Path: b.SaveTo, Kind: hitl.Files} }

func (t target) given() bool { return t != target{} }

func (t target) check() error {
	if t.Ref < 0 || t.Nth < 0 || (t.Ref == 0) == (strings.TrimSpace(t.Name) == "") || t.Ref > 0 && t.Nth > 0 {
		return errors.New("needs ref, the element's number, or else its name")
	}
	return nil
}

func (t target) String() string {
	switch {
	case t.Nth > 0:
		return fmt.Sprintf("%s (number %d)", tools.Quote(t.Name), t.Nth)
	case t.Name != "":
		return tools.Quote(t.Name)
	}
	return fmt.Sprint("element ", t.Ref)
}

func (b browse) Check(tools.View) error {
	switch {
	case !b.is(actions...):
		return fmt.Errorf("action must be one of %s", strings.Join(actions, ", "))
	case b.is("switch_tab") && b.Tab < 1, b.Offset < 0:
		return errors.New("tab counts from 1, and offset from 0")
	case b.SaveTo != "" && !b.is("click", "navigate", "new_tab", "key", "fill", "dialog"):
		return fmt.Errorf("%s starts no download, so it takes no save_to", b.Action)
	case b.SaveTo != "" && b.download().Check() != nil:
		return errors.New("save_to holds a NUL")
	case b.is("click", "hover", "drag"), b.is("key", "scroll", "upload") && b.target().given():
		return cmp.Or(b.target().check(), b.checkAction())
	}
	return b.checkAction()
}

// checkAction checks the arguments that belong to one action.
func (b browse) checkAction() (err error) {
	switch b.Action {
	case "navigate", "new_tab":
		_, err = web.ParseURL(b.URL)
		return err
	case "fill":
		return b.checkFill()
	case "click":
		return need(b.Count >= 0 && b.Count <= 3 && slices.Contains([]string{"", "left", "right", "middle"}, b.Button), "a count of 1 to 3, and the button left, right or middle")
	case "key":
		_, err = b.chords()
		return cmp.Or(need((b.Keys == "") != (b.text() == ""), "keys, or else text"), err, need(b.Count >= 0 && b.Count <= maxPresses, fmt.Sprint("a count of 1 to ", maxPresses)))
	case "drag":
		if b.To != nil {
			return b.To.check()
		}
		return need(b.DX != 0 || b.DY != 0, "to, or dx and dy")
	case "upload":
		return b.upload().Check()
	case "dialog":
		return need(b.Accept != nil, "accept: true or false")
	case "find":
		return need(b.sought() != "", "text")
	case "wait":
		return cmp.Or(need(b.sought() != "" || b.MS > 0, "text, or ms"), need(b.MS >= 0 && b.MS <= maxWaitMS, "ms of at most a day"))
	}
	return nil
}

func need(met bool, what string) error {
	if met {
		return nil
	}
	return errors.New("needs " + what)
}

func (b browse) checkFill() error {
	if len(b.Fields) > 0 && (b.target().given() || b.Text != nil) {
		return errors.New("takes fields, or else one element and its text, but not both")
	}
	if len(b.Fields) > maxFields {
		return fmt.Errorf("fills at most %d fields at once", maxFields)
	}
	for i, f := range b.fields() {
		err := cmp.Or(f.check(), need(f.Text != nil, "text"))
		if err == nil {
			_, err = tools.Typeable(*f.Text)
		}
		if err != nil && len(b.Fields) > 0 {
			return fmt.Errorf("field %d: %w", i+1, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b browse) Describe() string {
	if b.SaveTo != "" {
		return b.describeAction() + ", and save the download to " + tools.Quote(b.SaveTo)
	}
	return b.describeAction()
}

func (b browse) describeAction() string {
	place := "the browser"
	if b.target().given() {
		place = b.target().String() + " in the browser"
	}
	if b.Count > 1 {
		place += fmt.Sprintf(", %d times", b.Count)
	}
	switch b.Action {
	case "navigate", "new_tab":
		return "Open " + tools.Visible(b.URL) + " in the browser"
	case "click":
		if b.Button != "" {
			place += ", with the " + b.Button + " button"
		}
		return "Click " + place
	case "hover":
		return "Point at " + place
	case "fill":
		var parts []string
		for _, f := range b.fields() {
			parts = append(parts, f.String()+" in the browser with "+tools.Quote(*f.Text))
		}
		return "Fill " + strings.Join(parts, "; ")
	case "key":
		if b.Keys == "" {
			return "Type " + tools.Quote(b.text()) + " on " + place
		}
		chord, _ := keys.Parse(b.Keys)
		return "Press " + keys.Format(chord) + " on " + place
	case "drag":
		if b.To != nil {
			return "Drag " + place + " to " + b.To.String()
		}
		return fmt.Sprintf("Drag %s by %d,%d", place, b.DX, b.DY)
	case "scroll":
		return "Scroll " + place
	case "upload":
		return "Upload " + tools.Quote(b.Path) + " to " + place
	case "dialog":
		return b.describeAnswer()
	case "find", "wait":
		return "Browser: " + b.Action + " " + tools.Quote(b.sought())
	}
	return "Browser: " + strings.ReplaceAll(b.Action, "_", " ")
}

func (b browse) describeAnswer() string {
	switch {
	case !*b.Accept:
		return "Cancel the page's dialog"
	case b.Text != nil:
		return "Answer the page's dialog with " + tools.Quote(*b.Text)
	}
	return "Accept the page's dialog"
}

func (b browse) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	scopes := []hitl.Scope{hitl.Net}
	switch {
	case b.is(inputActions...):
		scopes = append(scopes, hitl.Input)
	case b.is("screenshot"):
		scopes = append(scopes, hitl.Screen)
	}
	if !b.is("upload") && b.SaveTo == "" {
		return scopes, nil
	}
	transfer := b.download()
	if b.is("upload") {
		transfer = b.upload()
	}
	scope, err := transfer.Scope(env)
	return append(scopes, scope), err
}
