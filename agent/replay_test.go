package agent_test

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/export"
	"reins/agent/planner/script"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
)

// shopProcess is an ID that no process has.
const shopProcess = 1 << 30

// shop is an application with a field and a button. Its fields say how it behaves in the next run.
type shop struct {
	*memory.Window
	b *bench
	// button names the button, and answer is what a press of it brings up, with the text that was typed.
	button, answer string
	// deaf says that the field takes no focus, and dialog names one that opens at the press.
	deaf   bool
	dialog string
}

func (b *bench) openShop(s shop) *shop {
	s.b, s.Window = b, b.desk.Open(desktop.Window{Title: "Order 17 - Shop", App: "shop", PID: shopProcess, Bounds: image.Rect(100, 100, 500, 400)})
	s.show(false, "")
	s.OnEvent(func(e memory.Event) {
		switch {
		case e.Kind != desktop.ButtonDown:
		case e.At.Y < 150:
			s.show(!s.deaf, "")
		case s.dialog != "":
			s.show(false, s.answer+s.Text())
			s.openDialog(s.dialog)
		default:
			s.show(false, s.answer+s.Text())
		}
	})
	return &s
}

func (s *shop) show(typing bool, message string) {
	s.SetElements(
		desktop.Element{Ref: "name", Role: "field", Name: "Name", Bounds: image.Rect(110, 110, 300, 130), Focused: typing},
		desktop.Element{Ref: "send", Role: "button", Name: s.button, Bounds: image.Rect(110, 200, 200, 220), Focused: !typing},
		desktop.Element{Ref: "said", Role: "label", Name: message, Bounds: image.Rect(110, 300, 400, 320)})
}

// openDialog opens one that closes at any key or click.
func (s *shop) openDialog(title string) *memory.Window {
	dialog := s.b.desk.Open(desktop.Window{Title: title, App: "shop", PID: shopProcess, Kind: desktop.Dialog, Bounds: image.Rect(520, 100, 700, 200)})
	dialog.SetElements(desktop.Element{Role: "button", Name: "OK", Bounds: image.Rect(530, 150, 600, 170)})
	dialog.OnEvent(func(e memory.Event) {
		if e.Kind == desktop.KeyUp || e.Kind == desktop.ButtonUp {
			dialog.Close()
		}
	})
	return dialog
}

var usualShop = shop{button: "Send", answer: "Order placed for "}

// recordOrder has a model place an order, after the calls given, and returns the exported script.
func (b *bench) recordOrder(s *shop, first ...string) string {
	b.model.will(does(append(first, `click {"x":150,"y":120}`, `type {"text":"Ada","verify":false}`, `click {"x":150,"y":210}`)...), answer{text: "Done"})
	id := b.start(agent.Request{Goal: "Order", Allow: []string{"input", "screen"}})
	b.ended(id, "completed")
	s.Close()
	text, err := b.exportable(id).Script(toolbox{}.All(), map[string]string{"who": "Ada"})
	must(b.t, err)
	return string(text)
}

func (b *bench) exportable(id string) export.Task {
	task, err := b.Exportable(b.t.Context(), id)
	must(b.t, err)
	return task
}

func (b *bench) replay(text, model string) string {
	parsed, err := script.Parse([]byte(text), toolbox{}.All())
	must(b.t, err)
	request := agent.Request{Script: parsed, Model: model, Allow: []string{"input", "screen"}}
	request.Set = map[string]script.Text{"who": "Bo"}
	return b.start(request)
}

func TestAnExportedScriptNamesItsWindowsAndFieldsAndChecksItsSteps(t *testing.T) {
	onBench(t, func(b *bench) {
		_, steps, _ := strings.Cut(b.recordOrder(b.openShop(usualShop)), "steps:\n")
		b.equal("the steps", steps, `  # This works only in a window of that very title. If another number will do, write * or a {{parameter}} for it, here and below.
  - wait: {for: {window: Order 17 - Shop (window)}, ms: 30000}
  - focus: {title: Order 17 - Shop (window)}
  - click: {element: {role: field, name: Name}, window: Order 17 - Shop (window)}
  - type: {text: "{{who}}", verify: false, window: Order 17 - Shop (window), into: {role: field, name: Name}}
  - click: {element: {role: button, name: Send}, window: Order 17 - Shop (window), or: [{label: Send}]}
  - expect: {text: Order placed for, window: Order 17 - Shop (window), new: true}
`)
	})
}

func TestAReplayIsRightOrItStops(t *testing.T) {
	for name, c := range map[string]struct {
		shop           shop
		title, before  string
		typed, failure string
	}{
		"as recorded":                  {shop: usualShop, typed: "Bo"},
		"another order is open":        {shop: usualShop, title: "Order 18 - Shop", failure: "Order 17 - Shop"},
		"a tip for a new user":         {shop: usualShop, before: "Tip of the Day: 1/225", typed: "Bo"},
		"the field takes no focus":     {shop: shop{button: "Send", answer: usualShop.answer, deaf: true}, failure: `it is on the button "Send"`},
		"another answer":               {shop: shop{button: "Send", answer: "Out of stock, sorry, "}, typed: "Bo", failure: "Order placed for"},
		"a dialog after the last step": {shop: shop{button: "Send", answer: usualShop.answer, dialog: "Card declined"}, typed: "Bo", failure: `the dialog "Card declined" has opened`},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(b *bench) {
				text := b.recordOrder(b.openShop(usualShop))
				s := b.openShop(c.shop)
				s.SetTitle(cmp.Or(c.title, "Order 17 - Shop"))
				if c.before != "" {
					s.openDialog(c.before)
				}
				if c.failure == "" {
					b.ended(b.replay(text, ""), "completed")
				} else {
					b.contains(b.ended(b.replay(text, ""), "failed/error").Detail, c.failure)
				}
				b.equal("the text", s.Text(), c.typed)
			})
		})
	}
}

func TestAnUnknownDialogGetsNoKeysAndAPassingOneIsWaitedOut(t *testing.T) {
	for lasts, want := range map[time.Duration]string{3 * time.Second: "completed Bo", time.Hour: "failed/error "} {
		onBench(t, func(b *bench) {
			text := b.recordOrder(b.openShop(usualShop))
			s := b.openShop(usualShop)
			var dialog *memory.Window
			s.OnEvent(func(e memory.Event) {
				if e.Kind == desktop.ButtonUp && dialog == nil {
					dialog = s.openDialog("Syncing")
					time.AfterFunc(lasts, dialog.Close)
				}
				s.show(true, strings.Repeat(usualShop.answer, len(s.Clicks())/2))
			})
			ending, typed, _ := strings.Cut(want, " ")
			b.ended(b.replay(text, ""), ending)
			b.equal("the text of both", s.Text()+dialog.Text(), typed)
			time.Sleep(lasts)
		})
	}
}

func TestAFirstRunDialogOfTheRecordingIsOptional(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.openShop(usualShop)
		s.openDialog("Welcome")
		text := b.recordOrder(s, `click {"x":560,"y":160}`)
		b.contains(text, "  - if:\n      when: {window: Welcome (dialog)}\n      then:\n        - click: {element: {role: button, name: OK}")
		for _, fresh := range []bool{false, true} {
			s = b.openShop(usualShop)
			if fresh {
				s.openDialog("Welcome")
			}
			b.ended(b.replay(text, ""), "completed")
			b.equal("the text", s.Text(), "Bo")
			s.Close()
		}
	})
}

func TestAModelsRepairIsCheckedByTheScriptAndOfferedAsADiff(t *testing.T) {
	onBench(t, func(b *bench) {
		text := strings.ReplaceAll(b.recordOrder(b.openShop(usualShop)), "Order 17", "Order *")
		repairWith := func(call string) string {
			b.model.told = nil
			b.model.will(does(call), answer{text: "Done"})
			return b.replay(text, "fake/model")
		}
		renamed := shop{button: "Buy now", answer: usualShop.answer}

		s := b.openShop(renamed)
		id := repairWith(`click {"x":150,"y":120}`)
		b.contains(b.ended(id, "failed/error").Detail, "Order placed for")
		_, err := b.exportable(id).Repair(toolbox{}.All())
		b.equal("a repair that did not work is offered", fmt.Sprint(!errors.Is(err, export.ErrNoRepair)), "false")
		s.Close()

		s = b.openShop(renamed)
		id = repairWith(`click {"x":150,"y":210}`)
		b.ended(id, "completed")
		repair, err := b.exportable(id).Repair(toolbox{}.All())
		must(t, err)
		b.contains(repair.Diff, "\n-  - click: {element: {role: button, name: Send}", "\n+  - click: {element: {role: button, name: Buy now}, window: Order * - Shop")
		b.equal("lines changed", fmt.Sprint(strings.Count(repair.Diff, "\n- ")+strings.Count(repair.Diff, "\n+ ")), "2")
		s.Close()

		s = b.openShop(renamed)
		b.ended(b.replay(repair.Script, ""), "completed")
		b.equal("the text", s.Text(), "Bo")
	})
}
