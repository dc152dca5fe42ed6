package computer

import (
	"context"
	"image"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/tooltest"
)

// fixture is a desktop with one form on it.
type fixture struct {
	*testing.T
	ctx  context.Context
	desk *memory.Desktop
	form *memory.Window
	env  *tools.Env
}

var saveButton = desktop.Element{Role: desktop.RoleButton, Name: "Save", Bounds: image.Rect(110, 110, 170, 130)}

func withForm(t *testing.T, test func(fixture)) {
	synctest.Test(t, func(t *testing.T) {
		desk, env := tooltest.NewDesktop(t)
		form := desk.Open(desktop.Window{Title: "Order", App: "shop", Bounds: image.Rect(100, 100, 400, 300)})
		form.SetElements(saveButton)
		test(fixture{T: t, ctx: tooltest.RunContext(t), desk: desk, form: form, env: env})
	})
}

func (f fixture) try(name, args string) (string, error) {
	tool, err := Tools().Find(name)
	if err != nil {
		return "", err
	}
	return tooltest.Call(f.ctx, f.env, tool, args)
}

func (f fixture) call(name, args string) string {
	f.Helper()
	text, err := f.try(name, args)
	if err != nil {
		f.Fatalf("%s %s: %v", name, args, err)
	}
	return text
}

// wantPoints checks where the form got its button events of one kind.
func (f fixture) wantPoints(kind desktop.ActivityKind, want ...image.Point) {
	f.Helper()
	var got []image.Point
	for _, event := range f.form.Events(kind) {
		got = append(got, event.At)
	}
	if !slices.Equal(got, want) {
		f.Errorf("the form got events at %v, want %v", got, want)
	}
}

func TestAClickGoesToItsPlaceAndIsRecordedForAScript(t *testing.T) {
	for _, c := range []struct {
		args   string
		at     image.Point
		replay string
	}{
		{`{"x":115,"y":112}`, image.Pt(115, 112), `{"element":{"role":"button","name":"Save"},"window":"Order (shop window)","or":[{"label":"Save"},` +
			`{"window":"Order (shop window)","x":15,"y":12,"size":[300,200]}]}`},
		{`{"element":{"name":"save"}}`, image.Pt(140, 120), `{"element":{"name":"save"},"window":"Order (shop window)"}`},
		{`{"window":"Order"}`, image.Pt(250, 200), `{"window":"Order (shop window)","size":[300,200]}`},
		{`{"window":"Order","x":200,"y":150}`, image.Pt(300, 250), `{"window":"Order (shop window)","x":200,"y":150,"size":[300,200]}`},
	} {
		withForm(t, func(f fixture) {
			f.call("click", c.args)
			f.wantPoints(desktop.ButtonDown, c.at)
			<-f.env.Aim.Watch.Done()
			if replay := f.env.Aim.Replay(); string(replay.Args) != c.replay || replay.Window != "Order (shop window)" {
				f.Errorf("%s is recorded as %s in %q", c.args, replay.Args, replay.Window)
			}
		})
	}
}

func TestABadPlaceSendsNothing(t *testing.T) {
	withForm(t, func(f fixture) {
		for args, want := range map[string]string{
			`{"x":800,"y":0}`:                    "is off the screen",
			`{"x":1}`:                            "needs x and y",
			`{"window":"Order","x":300,"y":0}`:   `outside "Order"`,
			`{"element":1}`:                      "there is no element 1",
			`{"window":"Mail","timeout_ms":100}`: `the window "Mail" was not found after 100ms`,
		} {
			_, err := f.try("click", args)
			tooltest.WantError(f.T, err, want)
		}
		f.wantPoints(desktop.ButtonDown)
	})
}

func TestANamedWindowIsRaisedBeforeTheClick(t *testing.T) {
	withForm(t, func(f fixture) {
		cover := f.desk.Open(desktop.Window{Title: "Cover"})
		f.call("click", `{"window":"Order"}`)
		f.wantPoints(desktop.ButtonDown, image.Pt(250, 200))
		if clicks := cover.Clicks(); len(clicks) > 0 {
			f.Errorf("the cover got %v", clicks)
		}
	})
}

func TestANumberFollowsItsElementUntilThatChanges(t *testing.T) {
	withForm(t, func(f fixture) {
		want := `"Order" of "shop" at 100,100, 300x200, focused` + "\n" + `[1] button "Save" at 140,120, 60x20`
		if list := f.call("elements", `{}`); list != want {
			f.Errorf("the list is %s", list)
		}
		moved := saveButton
		moved.Bounds = moved.Bounds.Add(image.Pt(0, 50))
		f.form.SetElements(moved)
		f.call("click", `{"element":1}`)
		moved.Name = "Delete"
		f.form.SetElements(moved)
		_, err := f.try("click", `{"element":1}`)
		tooltest.WantError(f.T, err, "has changed")
		f.wantPoints(desktop.ButtonDown, image.Pt(140, 170))
	})
}

func TestARecordedPathFollowsItsWindow(t *testing.T) {
	withForm(t, func(f fixture) {
		f.call("drag", `{"path":[[110,200],[150,250],[200,200]]}`)
		replay := f.env.Aim.Replay()
		f.form.MoveTo(image.Pt(300, 300))
		f.call("drag", string(replay.Args))
		f.wantPoints(desktop.ButtonDown, image.Pt(110, 200), image.Pt(310, 400))
		f.wantPoints(desktop.ButtonUp, image.Pt(200, 200), image.Pt(400, 400))
	})
}

func TestTextThatMayReachAPasswordFieldIsASecret(t *testing.T) {
	withForm(t, func(f fixture) {
		user, password := desktop.Element{Role: desktop.RoleField, Focused: true}, desktop.Element{Role: desktop.RolePassword}
		wantSecrets := func(args string, want ...string) {
			f.call("type", args)
			if !slices.Equal(f.env.Aim.Secrets, want) {
				f.Errorf("%s has the secrets %q", args, f.env.Aim.Secrets)
			}
		}
		f.form.SetElements(user, password)
		wantSecrets(`{"text":"Zoë"}`)
		wantSecrets(`{"text":"a\tb"}`, "a", "b")
		user.Focused, password.Focused = false, true
		f.form.SetElements(user, password)
		wantSecrets(`{"text":"pin"}`, "pin")
		if typed := f.form.Text(); typed != "Zoëa\tbpin" {
			f.Errorf("the form got %q", typed)
		}
	})
}

func TestKeysGoToAWindowThatWasWaitedForOrFocused(t *testing.T) {
	withForm(t, func(f fixture) {
		opened := make(chan *memory.Window, 1)
		time.AfterFunc(time.Second, func() { opened <- f.desk.Open(desktop.Window{Title: "Receipt"}) })
		f.call("wait", `{"for":{"window":"Receipt"},"ms":5000}`)
		f.call("key", `{"keys":"a","repeat":2}`)
		f.call("focus", `{"title":"Order"}`)
		f.call("key", `{"keys":"b"}`)
		if receipt, form := (<-opened).Text(), f.form.Text(); receipt != "aa" || form != "b" {
			f.Errorf("the receipt got %q, and the form %q", receipt, form)
		}
	})
}
