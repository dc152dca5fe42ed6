package record

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
	"reins/tools/keys"
)

var (
	screen   = image.Rect(0, 0, 640, 400)
	form     = desktop.Window{ID: 1, PID: 10, Title: "Form", Bounds: image.Rect(20, 60, 320, 260)}
	other    = desktop.Window{ID: 2, PID: 20, Title: "Other", Bounds: image.Rect(340, 60, 620, 260)}
	panel    = desktop.Window{ID: 3, PID: 30, Title: "Panel", Bounds: image.Rect(0, 370, 640, 400)}
	nameBox  = desktop.Element{Ref: "name", Role: desktop.RoleField, Name: "Name", Editable: true, Bounds: image.Rect(100, 70, 300, 95)}
	passBox  = desktop.Element{Ref: "pass", Role: desktop.RolePassword, Name: "Code", Editable: true, Bounds: image.Rect(100, 110, 300, 135)}
	saveItem = desktop.Element{Ref: "save", Role: desktop.RoleButton, Name: "Save", Bounds: image.Rect(100, 200, 180, 225)}
)

// story writes a timeline as a session would, one moment after another.
type story struct {
	t *testing.T
	session
	now    time.Time
	canvas *image.RGBA

	// These are what the next look sees.
	windows, popups, minimized []desktop.Window
	focus                      desktop.WindowID
	pointer                    image.Point
	terminals                  []intake.Terminal
}

func newStory(t *testing.T) *story {
	s := &story{t: t, now: time.Unix(1000, 0), canvas: image.NewRGBA(screen), windows: []desktop.Window{form, other, panel}, focus: form.ID}
	s.timeline.recognize = func(desktop.Frame) string { return "" }
	s.looked = make(chan struct{})
	s.timeline.mark = desktop.Mark{Inside: screen.Inset(3), Label: image.Rect(200, 0, 440, 18)}
	draw.Draw(s.canvas, screen, image.White, image.Point{}, draw.Src)
	return s.see()
}

// write draws a text in place of what an area showed.
func (s *story) write(area image.Rectangle, text string) *story {
	return s.paint(area, text, color.Black, color.White)
}

func (s *story) paint(area image.Rectangle, text string, ink, ground color.Color) *story {
	draw.Draw(s.canvas, area, image.NewUniform(ground), image.Point{}, draw.Src)
	drawer := font.Drawer{Dst: s.canvas, Src: image.NewUniform(ink), Face: basicfont.Face7x13, Dot: fixed.P(area.Min.X+6, area.Min.Y+17)}
	drawer.DrawString(text)
	return s
}

func frameOf(canvas *image.RGBA) desktop.Frame {
	return desktop.FrameOf(&image.RGBA{Pix: slices.Clone(canvas.Pix), Stride: canvas.Stride, Rect: canvas.Rect})
}

// see lets a moment pass, and takes a look.
func (s *story) see() *story {
	s.now = s.now.Add(settleTime)
	l := &look{
		span: span{from: s.count()}, when: s.now, picture: s.camera.take(frameOf(s.canvas)), pointer: s.pointer, windows: slices.Clone(s.windows), focus: s.focus,
		terminals: s.terminals, existing: map[desktop.WindowID]bool{},
		Layers: desktop.Layers{Popups: s.popups, Panels: map[desktop.WindowID]bool{panel.ID: true}, Frames: map[desktop.WindowID]image.Rectangle{}},
	}
	for _, window := range slices.Concat(s.windows, s.minimized) {
		l.existing[window.ID], l.Frames[window.ID] = true, image.Rectangle{Min: window.Bounds.Min.Sub(image.Pt(0, 20)), Max: window.Bounds.Max}
	}
	if err := s.keep(l); err != nil {
		s.t.Fatal(err)
	}
	return s
}

func (s *story) list(elements ...desktop.Element) *story {
	l, _ := s.see().latest()
	s.timeline.surveys = append(s.timeline.surveys, survey{start: l, end: l, window: form, tree: desktop.Tree{Elements: elements}})
	return s
}

// shows adds a reading of the focused element, in which [ and ] mark the selection.
func (s *story) shows(element desktop.Element, text string) *story {
	s.see()
	r := reading{span: span{s.count(), s.count()}, since: s.now.Add(-settleTime), until: s.now, window: form.ID, element: element, multiLine: strings.Contains(text, "\n")}
	r.text = desktop.Text{Content: strings.NewReplacer("[", "", "]", "").Replace(text), Caret: -1}
	if start := strings.Index(text, "["); start >= 0 {
		r.text.SelectionStart, r.text.SelectionEnd = start, strings.Index(text, "]")-1
	}
	s.timeline.readings = append(s.timeline.readings, r)
	return s
}

func (s *story) happen(e event) *story {
	s.now = s.now.Add(10 * time.Millisecond)
	e.when, e.Time = s.now, uint32(s.now.UnixMilli())
	s.timeline.events = append(s.timeline.events, e)
	return s
}

func (s *story) tap(tapped desktop.Tapped) *story { return s.happen(event{Tapped: tapped}) }

func (s *story) types(text string) *story {
	for _, r := range text {
		s.tap(desktop.Tapped{Key: desktop.KeyFor(r), Base: desktop.KeyFor(r)})
	}
	return s
}

func (s *story) press(chords ...string) *story {
	for _, text := range chords {
		chord, err := keys.Parse(text)
		if err != nil {
			s.t.Fatal(err)
		}
		last, has := chord[len(chord)-1], func(key desktop.Key) bool { return slices.Contains(chord[:len(chord)-1], key) }
		s.tap(desktop.Tapped{Key: last, Base: last, Held: desktop.Held{Ctrl: has(desktop.Ctrl), Alt: has(desktop.Alt), Shift: has(desktop.Shift), Super: has(desktop.Super)}})
	}
	return s
}

func (s *story) pastes(text string) *story {
	return s.happen(event{Tapped: desktop.Tapped{Key: 'v', Base: 'v', Held: desktop.Held{Ctrl: true}}, clipboard: text})
}

func (s *story) button(kind desktop.TapKind, button desktop.Button, x, y int) *story {
	s.pointer = image.Pt(x, y)
	return s.tap(desktop.Tapped{Kind: kind, Button: button, At: s.pointer})
}

func (s *story) clickWith(button desktop.Button, x, y int) *story {
	return s.button(desktop.ButtonPressed, button, x, y).button(desktop.ButtonReleased, button, x, y)
}

func (s *story) click(x, y int) *story { return s.clickWith(desktop.Left, x, y) }

// starts opens the window of a new program, and gives it the focus.
func (s *story) starts(window desktop.Window, origin intake.Origin) *story {
	s.happen(event{Tapped: desktop.Tapped{Kind: programStarted, PID: window.PID, Window: window.ID}, origin: origin})
	s.windows, s.focus = slices.Concat([]desktop.Window{window}, s.windows), window.ID
	return s.see()
}

// comesTo checks the actions, one to a line. A ! stands for a note, and the warnings come last.
func (s *story) comesTo(want ...string) {
	s.t.Helper()
	actions, warnings := s.see().timeline.actions(false)
	var got []string
	for _, a := range actions {
		line := a.tool + " " + string(a.args.json())
		if a.entersText() {
			line = fmt.Sprint(a.tool, " ", []string{a.text, "unsure", "password"}[a.secrecy])
		}
		got = append(got, strings.NewReplacer(`"`, "", " {}", "").Replace(line)+strings.Repeat("!", len(a.notes)))
	}
	for range warnings {
		got = append(got, "warning")
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("got %q, want %q; warnings: %q", got, want, warnings)
	}
}
