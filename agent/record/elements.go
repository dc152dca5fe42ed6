package record

import (
	"context"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	readInterval = 15 * time.Millisecond
	// readPeriod is how long after an event the focused element goes on being read.
	readPeriod = 1500 * time.Millisecond
	// keptRunes is how much of a long text is kept on each side of the caret.
	keptRunes = 2000

	surveyLimit = 5 * time.Second
	// resurveyInterval is for a window in which nothing was done, and which may only be blinking its caret.
	resurveyInterval = 400 * time.Millisecond
	firstSurveyWait  = 5 * time.Second
	lastSurveyWait   = 3 * time.Second
	// lastEffectWait is how long the last action gets to show its effect.
	lastEffectWait = 400 * time.Millisecond
	elementBytes   = 200
)

// keepReading follows the element that has the keyboard, for a while after each event.
func (s *session) keepReading(ctx context.Context) {
	var last reading
	for until := time.Now().Add(readInterval); ctx.Err() == nil; {
		began := time.Now()
		last = s.readFocus(ctx, last)
		_ = control.Sleep(ctx, max(readInterval, time.Since(began)/2))
		var again <-chan time.Time
		if time.Now().Before(until) {
			again = time.After(0)
		}
		select {
		case <-s.readSoon:
			until = time.Now().Add(readPeriod)
		case <-again:
		case <-ctx.Done():
		}
	}
}

// readFocus also reads the element of the last reading once more, if that has lost the keyboard.
func (s *session) readFocus(ctx context.Context, last reading) reading {
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	from := s.count()
	l, _ := s.latest()
	window, _ := l.window(l.focus)
	element, err := desktop.FocusedElement(ctx, s.desk.Access, window)
	if err != nil {
		return last
	}
	now := reading{span: span{from: from}, window: window.ID, element: element}
	s.read(ctx, window, now)
	if last.element.Editable && last.element.Ref != element.Ref {
		last.from, last.parting = from, true
		earlier, _ := l.window(last.window)
		s.read(ctx, earlier, last)
	}
	return now
}

// read adds the element's text to a reading, and keeps it.
func (s *session) read(ctx context.Context, window desktop.Window, r reading) {
	began := time.Now()
	if r.element.Role != desktop.RolePassword && (r.element.Editable || r.element.Role == desktop.RoleTerminal) {
		text, err := desktop.ElementText(ctx, s.desk.Access, window, r.element.Ref)
		if err != nil {
			return
		}
		r.text = aroundCaret(text)
		if editor, can := s.desk.Access.(desktop.Editor); can {
			field, err := editor.Field(ctx, r.element.Ref)
			r.multiLine = field.MultiLine || err != nil
		}
	}
	if s.tap.Flush(ctx) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &s.timeline
	r.to, r.since, r.until, r.element.Value = len(t.events), began, began, ""
	if n := len(t.readings); n > 0 && t.readings[n-1].span == r.span && t.readings[n-1].parting == r.parting && t.readings[n-1].element.Ref == r.element.Ref {
		if t.readings[n-1].text == r.text {
			r.since = t.readings[n-1].since
		}
		t.readings[n-1] = r
		return
	}
	t.readings, s.size = append(t.readings, r), s.size+elementBytes+len(r.text.Content)
}

func aroundCaret(text desktop.Text) desktop.Text {
	runes := []rune(text.Content)
	if len(runes) <= 2*keptRunes {
		return text
	}
	middle := len(runes)
	if text.Caret >= 0 {
		middle = min(text.Caret, len(runes))
	}
	start := max(0, middle-keptRunes)
	// The ellipses keep a part from passing for the whole.
	return desktop.Text{Content: "…" + string(runes[start:min(middle+keptRunes, len(runes))]) + "…", Caret: -1}
}

// keepSurveying lists the elements of the windows that the person may work in next. It calls rested whenever all are up to date.
func (s *session) keepSurveying(ctx context.Context, rested func()) {
	last := map[desktop.WindowID]*look{} // the start of each window's last survey
	for ctx.Err() == nil {
		l, next := s.latest()
		window, due := nextToSurvey(l, last)
		// An application answers on the thread that handles its keys.
		if due && !s.isTyping() {
			began := time.Now()
			last[window.ID] = l
			s.survey(ctx, window, l)
			_ = control.Sleep(ctx, min(time.Since(began)/2, resurveyInterval))
			continue
		}
		rested()
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
}

func nextToSurvey(l *look, last map[desktop.WindowID]*look) (desktop.Window, bool) {
	focused, _ := l.window(l.focus)
	active := slices.DeleteFunc([]desktop.Window{focused, l.ownerAt(l.pointer)}, func(w desktop.Window) bool { return w.ID == desktop.NoWindow })
	for _, window := range active {
		if before := last[window.ID]; before == nil || before.from < l.from || l.rested && !before.rested || len(before.Popups) != len(l.Popups) {
			return window, true
		}
	}
	for _, window := range l.windows {
		if last[window.ID] == nil && !l.Panels[window.ID] {
			return window, true
		}
	}
	for _, window := range active {
		if before := last[window.ID]; l.when.Sub(before.when) > resurveyInterval && l.picture != before.picture {
			return window, true
		}
	}
	return desktop.Window{}, false
}

func (s *session) survey(ctx context.Context, window desktop.Window, start *look) {
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	tree, err := s.desk.Access.Elements(ctx, window, true)
	if err != nil {
		return
	}
	end, err := s.lookAfter(ctx, time.Now())
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &s.timeline
	now := survey{start: start, end: end, window: window, tree: tree}
	for i, earlier := range slices.Backward(t.surveys) {
		if earlier.start.from != end.to {
			break
		}
		if earlier.window.ID == window.ID {
			t.surveys = append(slices.Delete(t.surveys, i, i+1), now)
			return
		}
	}
	t.surveys, s.size = append(t.surveys, now), s.size+elementBytes*len(tree.Elements)+start.picture.count()+end.picture.count()
}

// lookAfter waits for a look that began after a moment.
func (s *session) lookAfter(ctx context.Context, moment time.Time) (*look, error) {
	for {
		l, next := s.latest()
		if l.when.After(moment) {
			return l, nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// awaitLastSurvey sees what the last action has brought about.
func (s *session) awaitLastSurvey(ctx context.Context) {
	s.mu.Lock()
	var lastEvent time.Time
	if events := s.timeline.events; len(events) > 0 {
		lastEvent = events[len(events)-1].when
	}
	s.mu.Unlock()
	_ = control.Sleep(ctx, time.Until(lastEvent.Add(lastEffectWait)))
	if l, err := s.lookAfter(ctx, time.Now()); err == nil {
		if window, found := l.window(l.focus); found {
			s.survey(ctx, window, l)
		}
	}
}
