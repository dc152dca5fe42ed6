package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	cdptarget "github.com/chromedp/cdproto/target"

	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
)

var (
	// errGone says that an element, or the frame or tab that it was in, is no longer there.
	errGone    = errors.New("is no longer on the page")
	errCrashed = errors.New("the page has crashed: navigate to it again")
)

// tab is one tab or pop-up.
type tab struct {
	id, opener cdptarget.ID
	top        *renderer
	dialogs    dialogs
	activity   activity
	// chooser has the file field whose dialog the page last asked for, and dragged what it last began to drag.
	chooser latest[outline.Key]
	dragged latest[*input.DragData]

	mu        sync.Mutex
	renderers map[string]*renderer // by the ID of its session

	// The rest belongs to the call under way.
	refs *outline.Refs
	// refsOf is the source of the document that refs numbers.
	refsOf string
	shown  shownPage
	// lastFilled is the plain field in which a fill last ended.
	lastFilled outline.Key
	// scripted has the worlds to which page.js has been sent.
	scripted map[worldKey]bool
}

// renderer is the process that shows a tab's own frame, or one of its cross-origin frames, with the frames of the same site inside.
type renderer struct {
	tab     *tab
	session devtools.Session
	parent  string // the session of the renderer around it
	frame   cdp.FrameID

	// The rest is guarded by tab.mu.
	// documents counts those that its frame has shown.
	documents int
	// alive ends when the process has gone.
	alive context.Context
	end   context.CancelCauseFunc
}

func newTab(session devtools.Session, info *cdptarget.Info) *tab {
	t := &tab{id: info.TargetID, opener: info.OpenerID, renderers: map[string]*renderer{}, scripted: map[worldKey]bool{}}
	t.dialogs.session, t.activity.top = session, cdp.FrameID(info.TargetID)
	if info.OpenerID != "" {
		t.activity.begin(startingNavigation, startWait)
	}
	// The page then gets focus and blur events whichever window has the keyboard.
	devtools.Send(session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	t.top = t.addRenderer(session, "", cdp.FrameID(info.TargetID))
	return t
}

// addRenderer sets a new session up, and lets it run.
func (t *tab) addRenderer(session devtools.Session, parent string, frame cdp.FrameID) *renderer {
	r := &renderer{tab: t, session: session, parent: parent, frame: frame}
	r.alive, r.end = context.WithCancelCause(context.Background())
	t.mu.Lock()
	t.renderers[session.ID] = r
	t.mu.Unlock()
	devtools.Send(session, page.Enable, page.EnableParams{})
	devtools.Send(session, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(1 << 10)), MaxResourceBufferSize: new(int64(1 << 10))})
	devtools.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: activityScript})
	devtools.Send(session, cdptarget.SetAutoAttach, autoAttach("iframe"))
	devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	return r
}

func (t *tab) removeRenderer(session string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.renderers[session].end(errGone)
	delete(t.renderers, session)
}

func (t *tab) allRenderers() []*renderer {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.renderers))
}

// rendererOf returns nil if the source's document has been replaced.
func (t *tab) rendererOf(source string) *renderer {
	for _, r := range t.allRenderers() {
		if r.source() == source {
			return r
		}
	}
	return nil
}

func (t *tab) handle(event devtools.Event) {
	t.dialogs.handle(event)
	t.activity.handle(event)
	devtools.On(event, input.DragIntercepted, func(e input.EventDragIntercepted) { t.dragged.put(e.Data) })
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.renderers[event.Session]
	devtools.On(event, page.FileChooserOpened, func(e page.EventFileChooserOpened) {
		t.chooser.put(outline.Key{Source: r.sourceLocked(), ID: int64(e.BackendNodeID)})
	})
	devtools.On(event, inspector.TargetCrashed, func(inspector.EventTargetCrashed) { r.end(errCrashed) })
	devtools.On(event, inspector.TargetReloadedAfterCrash, func(inspector.EventTargetReloadedAfterCrash) {
		r.alive, r.end = context.WithCancelCause(context.Background())
	})
	devtools.On(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ID == r.frame {
			r.documents++
		}
	})
}

// source names the renderer's present document. The next may be in another process, whose nodes have the same IDs.
func (r *renderer) source() string {
	r.tab.mu.Lock()
	defer r.tab.mu.Unlock()
	return r.sourceLocked()
}

func (r *renderer) sourceLocked() string { return fmt.Sprint(r.session.ID, " ", r.documents) }

// await waits for an answer from a renderer. One that has gone, or is held by a dialog, would never give it.
func await[R any](ctx context.Context, r *renderer, answer devtools.Answer[R]) (R, error) {
	r.tab.mu.Lock()
	alive := r.alive
	r.tab.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, obstacle := range []context.Context{alive, r.tab.dialogs.unasked()} {
		defer context.AfterFunc(obstacle, func() { cancel(context.Cause(obstacle)) })()
	}
	return answer.Wait(ctx)
}

// ask sends a command to a renderer, and waits for its result.
func ask[P, R any](ctx context.Context, r *renderer, command cdp.Command[P, R], params P) (R, error) {
	if ctx.Err() != nil {
		return *new(R), context.Cause(ctx)
	}
	return await(ctx, r, devtools.Send(r.session, command, params))
}

// latest holds the last value that an event has brought. The zero value is ready.
type latest[T any] struct {
	mu    sync.Mutex
	value T
}

func (l *latest[T]) put(value T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.value = value
}

func (l *latest[T]) get() T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.value
}
