//go:build platforms

package platforms

import (
	"strings"
	"syscall"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
)

func TestGNOME(t *testing.T) {
	t.Parallel()
	g := newGNOME(t)
	r := g.install()
	declined := r.Script(rig.Type("a"))
	g.answer(false)
	task := r.Ended(declined, "failed/error")
	rig.Equal(t, "steps before the dialog's answer", len(task.Steps), 0)
	rig.Contains(t, task.Detail, "declined", "--desktop private")

	p := g.platform(r)
	rig.Equal(t, "the extension's answer to another program", g.bus.Object("org.gnome.Shell", "/org/reins/Helper").Call("org.reins.Helper.Capture", 0, uint32(0)).Err != nil, true)
	checkElements(t, p)
	checkDemo(t, p)
	runChecks(t, p, []check{
		{"CapsLock", g.checkCapsLock}, {"the person's modifiers", g.checkModifiers}, {"a chord across a change of layout", g.checkChordInAChange},
		{"the shell's own change of layout", g.checkShellChangesLayout}, {"a slow input method", g.checkSlowInputMethod},
	})
	conform(t, p)
	runChecks(t, p, []check{{"the layout at a crash", g.checkLayoutAtACrash}, {"advice", g.checkAdvice}})
}

// personTypes presses the key that is a in French, й in Russian and q in reins's own layout.
func (g *gnomeDesk) personTypes(t *testing.T, p *platform, want string) {
	t.Helper()
	g.tapCode(kernelQ)
	rig.Eventually(t, "the person's key", func() bool { return len(p.sink.got("text")) >= len([]rune(want)) })
	rig.Equal(t, "text, and then the person's key", p.sink.text(), want)
}

const kernelQ = 16

func (g *gnomeDesk) tapCode(code uint32) {
	g.do("NotifyKeyboardKeycode", code, true)
	g.do("NotifyKeyboardKeycode", code, false)
}

func (g *gnomeDesk) checkCapsLock(t *testing.T, p *platform) {
	g.tap(desktop.CapsLock)
	p.Complete(rig.Type("aA1! é世"))
	g.tap(desktop.CapsLock)
	g.personTypes(t, p, "aA1! é世a")
}

func (g *gnomeDesk) checkModifiers(t *testing.T, p *platform) {
	id := p.start(rig.Type(strings.Repeat("x", 100_000)))
	rig.Eventually(t, "typing", func() bool { return len(p.sink.got("text")) > 20 })
	g.do("NotifyKeyboardKeysym", uint32(desktop.Ctrl), true)
	p.Await(id, store.RunHeld)
	g.do("NotifyKeyboardKeysym", uint32(desktop.Ctrl), false)
	p.Await(id, store.RunReleased)
	p.StopAll()
	p.Ended(id, userStop)
}

// checkChordInAChange types a text that needs one layout after another, so that a chord may fall into a change.
func (g *gnomeDesk) checkChordInAChange(t *testing.T, p *platform) {
	for range 4 {
		p.sink.forget()
		id := p.start(rig.Type(strings.Repeat(rig.Awkward[len(rig.Awkward)-301:], 100)))
		rig.Eventually(t, "typing", func() bool { return len(p.sink.got("text")) > 35 })
		p.chord()
		rig.Eventually(t, "a stop or a pause", func() bool { return p.Task(id).Status != store.Running })
		p.StopAll()
		p.Ended(id, userStop)
	}
}

// checkShellChangesLayout has the shell apply a layout in mid-text, as it also does when a password field gets the focus.
func (g *gnomeDesk) checkShellChangesLayout(t *testing.T, p *platform) {
	const schema = "org.gnome.desktop.input-sources"
	text := strings.Repeat("q世", 10)
	id := p.start(`type: {text: "` + text + `", delay_ms: 150}`)
	rig.Eventually(t, "typing", func() bool { return p.sink.text() != "" })
	g.set(schema, "sources", "[('xkb', 'ru')]")
	defer g.set(schema, "sources", "[('xkb', 'fr')]")
	p.Ended(id, "completed")
	g.personTypes(t, p, text+"й")
}

// checkSlowInputMethod freezes IBus, through which the shell passes keys. One that came back
// after its modifier was up, or the person's layout was restored, would be another key.
func (g *gnomeDesk) checkSlowInputMethod(t *testing.T, p *platform) {
	var ibus int
	rig.Must(t, g.bus.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.IBus").Store(&ibus))
	rig.Must(t, syscall.Kill(ibus, syscall.SIGSTOP))
	thaw := func() { _ = syscall.Kill(ibus, syscall.SIGCONT) }
	defer thaw()
	p.Complete("key: {keys: ctrl+end}", rig.Type("Qq.世"))
	thaw()
	g.personTypes(t, p, "Qq.世a")
	rig.Equal(t, "the shortcut had Ctrl", p.sink.got("down")[1].Ctrl, true)
	rig.Equal(t, "the input method has its source back", g.eval("Main.inputMethod._currentSource.id"), `"fr"`)
}

// checkLayoutAtACrash follows the suite's own crash, and so also shows whether the portal asks a new daemon again.
func (g *gnomeDesk) checkLayoutAtACrash(t *testing.T, p *platform) {
	p.Serve()
	p.sink.forget()
	id := p.Unallowed(`type: {text: "世界世界", delay_ms: 60000}`)
	if !portalRemembers(t, g.bus) {
		g.answer(true)
	}
	p.Answer(p.Asked(id), hitl.Task)
	rig.Eventually(t, "typing", func() bool { return p.sink.text() == "世" })
	rig.Must(t, p.Daemon.Process.Kill())
	rig.Eventually(t, "the person's layout", func() bool { g.tapCode(kernelQ); return strings.HasSuffix(p.sink.text(), "a") })
}

// checkAdvice follows what doctor says when the shell keeps the extension off, or lacks something.
func (g *gnomeDesk) checkAdvice(t *testing.T, p *platform) {
	const schema = "org.gnome.shell"
	doctor := func(args ...string) string {
		process := p.CLI(append([]string{"doctor"}, args...)...)
		process.Code()
		return process.Out.String()
	}
	p.Serve()
	g.set(schema, "disabled-extensions", "['other@example', 'helper@reins']")
	g.set(schema, "disable-user-extensions", "true")
	rig.Eventually(t, "the extension to be missed", func() bool { return strings.Contains(doctor(), "needs its shell extension") })
	rig.Contains(t, doctor("--fix"), "run `gsettings set org.gnome.shell disable-user-extensions false`")
	rig.Equal(t, "the extensions that stay off", g.run("gsettings", "get", schema, "disabled-extensions"), "['other@example']\n")
	g.set(schema, "disable-user-extensions", "false")
	rig.Eventually(t, "the chord", func() bool { return strings.Contains(doctor(), "ok    Ctrl+Alt+Esc: armed") })

	p.CLI("quit").Succeed()
	g.eval("Main.wm.allowKeybinding = undefined")
	p.Serve()
	rig.Eventually(t, "a refusal that names what is lacking", func() bool { return strings.Contains(doctor(), "no way that reins knows of binding the stop chord") })
}
