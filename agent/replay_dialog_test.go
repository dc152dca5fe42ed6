package agent_test

import (
	"image"
	"testing"

	"reins/tools/desktop"
	"reins/tools/desktop/memory"
)

func TestAStepThatFailsUnderAnUnknownDialogQuotesIt(t *testing.T) {
	for _, last := range []string{
		`expect: {window: Order * - Shop (window), gone: true}`,
		`expect: {text: Paid, window: Order * - Shop (window)}`,
		`click: {element: {role: button, name: Pay}, window: Order * - Shop (window)}`,
	} {
		onBench(t, func(b *bench) {
			s := b.openShop(usualShop)
			s.OnEvent(func(e memory.Event) {
				if e.Kind == desktop.ButtonUp {
					s.openDialog("Question").SetElements(desktop.Element{Role: "label", Name: "Save\nchanges?", Bounds: image.Rect(530, 110, 690, 140)})
				}
			})
			text := "params: {who: Ada}\nsteps:\n- click: {element: {role: button, name: Send}, window: Order * - Shop (window)}\n- " + last + "\n- type: {text: \"{{who}}\"}"
			b.contains(b.ended(b.replay(text, ""), "failed/error").Detail, `the dialog "Question" has opened, which the script does not expect: it says "Save changes?"`)
		})
	}
}
