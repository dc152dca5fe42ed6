package record

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// lookInterval is the time between two looks at the screen, unless input brings the next one forward.
	lookInterval = 30 * time.Millisecond
	// typingPause is how long after a key the person still counts as typing.
	typingPause  = 300 * time.Millisecond
	reactionTime = 120 * time.Millisecond
	// pasteWait lets the application fetch the clipboard first: a password manager may hand its text out only once.
	pasteWait = 200 * time.Millisecond
	// hoverDistance is a move of the pointer that commonly takes it onto another control.
	hoverDistance = 24
	maxPathPoints = 2000
)

// session gathers a timeline. An application reacts to a click before anybody can look, so the session
// looks all the time, and keeps the last look from before each event.
type session struct {
	desk  Desk
	tap   desktop.Tap
	began intake.Uptime
	// end is called with what keeps the session from going on.
	end    func(error)
	cancel context.CancelFunc
	work   sync.WaitGroup
	// lookSoon and readSoon wake the loops at an event.
	lookSoon, readSoon chan struct{}

	// These are used by one look at a time.
	camera        camera
	windowsSeen   map[desktop.WindowID]bool
	processesSeen map[int]bool

	mu       sync.Mutex
	timeline timeline
	closed   bool
	size     int // of what the timeline holds, in bytes
	presses  int
	lastKey  time.Time
	pressed  int           // the index of the latest ButtonPressed
	looked   chan struct{} // closed at the next look
}

// startSession returns once the mark is up and the screen has been seen, so that the very first click has a past.
func startSession(ctx context.Context, desk Desk, env *tools.Env, label string, end func(error)) (*session, error) {
	s := &session{
		desk: desk, began: intake.Now(), end: end, windowsSeen: map[desktop.WindowID]bool{}, processesSeen: map[int]bool{}, closed: true,
		lookSoon: make(chan struct{}, 1), readSoon: make(chan struct{}, 1), looked: make(chan struct{}),
	}
	tap, err := desk.Desktop.(desktop.Tappable).Tap(label, s.heard)
	if err != nil {
		return nil, err
	}
	s.tap, s.timeline.mark = tap, tap.Mark()
	if err := s.look(ctx); err != nil {
		tap.Close()
		return nil, err
	}
	s.mu.Lock()
	s.closed = false
	s.mu.Unlock()
	ctx, s.cancel = context.WithCancel(ctx)
	surveyed := make(chan struct{})
	s.work.Go(func() { s.keepLooking(ctx) })
	s.work.Go(func() { s.keepReading(ctx) })
	s.work.Go(func() { s.keepRecognizing(ctx, env) })
	s.work.Go(func() { s.keepSurveying(ctx, sync.OnceFunc(func() { close(surveyed) })) })
	select {
	case <-surveyed:
	case <-time.After(firstSurveyWait):
	case <-ctx.Done():
	}
	return s, nil
}

// heard takes an event from the tap.
func (s *session) heard(tapped desktop.Tapped) {
	// Keys for a lock screen must not get as far as the timeline.
	if err := s.desk.Problem(); err != nil {
		s.deafen()
		s.end(err)
		return
	}
	// A private desktop gets the person's input through reins.
	tapped.Own = tapped.Own && !s.desk.Private
	index, added := s.add(event{Tapped: tapped})
	if added && !tapped.Own && isPaste(tapped) {
		time.AfterFunc(pasteWait, func() { s.readClipboard(index) })
	}
}

func (s *session) add(e event) (index int, added bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.timeline.events
	if s.closed {
		return 0, false
	}
	if e.Kind == desktop.Dragged {
		if s.pressed < len(events) && len(events[s.pressed].path) < maxPathPoints {
			events[s.pressed].path = append(events[s.pressed].path, e.At)
		}
		return 0, false
	}
	e.when = time.Now()
	switch {
	case e.Kind == desktop.ButtonPressed:
		s.pressed = len(events)
	case e.Kind == desktop.KeyPressed && isText(e.Tapped):
		s.lastKey = e.when
	}
	if !e.Own && (e.Kind == desktop.ButtonPressed || e.Kind == desktop.KeyPressed) {
		s.presses++
	}
	s.timeline.events = append(s.timeline.events, e)
	for _, wake := range []chan struct{}{s.lookSoon, s.readSoon} {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	return len(events), true
}

func (s *session) readClipboard(index int) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	text, err := s.desk.Desktop.ReadClipboard(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.timeline.events
	if err == nil && index < len(events) && !slices.ContainsFunc(events[index:], func(e event) bool { return e.Kind == desktop.Copied }) {
		events[index].clipboard = text
	}
}

// count returns how many events there have been. With a flush first, none is still on its way.
func (s *session) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.timeline.events)
}

func (s *session) countPresses() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.presses
}

func (s *session) isTyping() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.lastKey) < typingPause
}

// latest returns the last look, and a channel that closes at the next.
func (s *session) latest() (*look, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.timeline.looks[len(s.timeline.looks)-1], s.looked
}

func (s *session) keepLooking(ctx context.Context) {
	for {
		began := time.Now()
		err := errors.Join(s.desk.Problem(), s.look(ctx))
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			s.deafen()
			s.end(err)
			return
		}
		// Resting as long as the look took leaves a busy machine to the person's applications.
		_ = control.Sleep(ctx, min(time.Since(began), lookInterval))
		select {
		case <-s.lookSoon:
		case <-time.After(lookInterval):
		case <-ctx.Done():
		}
	}
}

func (s *session) look(ctx context.Context) error {
	desk := s.desk.Desktop
	l := &look{span: span{from: s.count()}, when: time.Now()}
	screen := desk.Bounds()
	windows, listErr := desk.List()
	l.existing = map[desktop.WindowID]bool{}
	for _, window := range windows {
		l.existing[window.ID] = true
	}
	l.windows = slices.DeleteFunc(windows, func(w desktop.Window) bool { return w.Hidden || !w.Bounds.Overlaps(screen) })
	var layersErr, focusErr, pointerErr error
	l.Layers, layersErr = s.tap.Layers(l.windows)
	l.focus, focusErr = desk.Focused()
	l.pointer, pointerErr = desk.Pointer()
	captureErr := desk.Capture(screen, func(frame desktop.Frame) { l.picture = s.camera.take(frame) })
	if s.isTyping() {
		l.terminals = intake.TerminalsOf(s.processOf(l.focus, l))
	}
	s.noticeWindows(l)
	if err := errors.Join(listErr, layersErr, focusErr, pointerErr, captureErr, s.tap.Flush(ctx)); err != nil {
		return err
	}
	return s.keep(l)
}

// keep puts a look in place of the last one, unless an event lies between them.
func (s *session) keep(l *look) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &s.timeline
	l.to = len(t.events)
	l.rested = l.from == 0 || l.when.Sub(t.events[l.from-1].when) >= reactionTime
	if len(t.looks) == 0 {
		t.atStart = l.existing
	}
	l.hovered, l.inMenus = t.hoveredMenus(l), len(l.Popups) > 0
	if n := len(t.looks); n > 0 && t.looks[n-1].to == l.to {
		last := t.looks[n-1]
		l.unhovered, l.inMenus = last.unhovered, l.inMenus || last.inMenus && last.rested
		if !near(l.pointer, last.pointer, hoverDistance) {
			l.unhovered = last.picture
		}
		t.looks[n-1] = l
	} else {
		if n > 0 {
			s.size += t.looks[n-1].picture.count() + t.looks[n-1].unhovered.count()
		}
		t.looks = append(t.looks, l)
	}
	close(s.looked)
	s.looked = make(chan struct{})
	if s.size > maxBytes || len(t.events) > maxEvents {
		return errTooLarge
	}
	return nil
}

func near(a, b image.Point, distance int) bool {
	d := a.Sub(b)
	return max(d.X, -d.X, d.Y, -d.Y) <= distance
}

// deafen lets no more events in.
func (s *session) deafen() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}

// finish hears the last input out, and gives its effects a moment to be seen. It then closes the session, and returns the timeline.
func (s *session) finish(ctx context.Context) *timeline {
	if s.desk.Problem() == nil {
		ctx, cancel := context.WithTimeout(ctx, lastSurveyWait)
		defer cancel()
		_ = s.tap.Flush(ctx) // if the desktop has gone, all that it sent has come
		s.deafen()
		s.awaitLastSurvey(ctx)
	}
	s.close()
	return s.gathered()
}

// gathered returns a copy of the timeline as it is so far.
func (s *session) gathered() *timeline {
	s.mu.Lock()
	defer s.mu.Unlock()
	gathered := s.timeline
	gathered.events = slices.Clone(gathered.events) // a clipboard may still be on its way
	gathered.looks, gathered.readings, gathered.surveys = slices.Clone(gathered.looks), slices.Clone(gathered.readings), slices.Clone(gathered.surveys)
	return &gathered
}

// close takes the mark away. It does not wait long for loops that a frozen desktop holds up.
func (s *session) close() {
	s.deafen()
	s.cancel()
	s.tap.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = control.Abandonable(ctx, func() (struct{}, error) { s.work.Wait(); return struct{}{}, nil })
}
