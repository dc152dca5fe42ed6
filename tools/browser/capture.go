package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"

	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
)

// frameWait is how long a cross-origin frame may hold up the reading of its page.
const frameWait = 5 * time.Second

var captureSnapshot = cdp.Command[domsnapshot.CaptureSnapshotParams, outline.Snapshot]{Method: domsnapshot.CaptureSnapshot.Method}

// capture reads the tab's page as it is now.
func (s *step) capture(ctx context.Context) (page *outline.Page, err error) {
	t := s.tab
	err = poll(ctx, requestWait, pagePoll, func() error {
		document, err := s.snapshot(ctx, t.top)
		if err == nil {
			if t.refsOf != document.Source {
				t.refs, t.refsOf = new(outline.Refs), document.Source
				clear(t.scripted)
			}
			page, err = outline.Build(document, t.refs, func(nodes []*outline.Node) error { return t.lookUp(ctx, nodes) })
		}
		if errors.As(err, new(*devtools.Refusal)) || err == nil && t.top.source() != document.Source {
			return notYet{errors.New("the page keeps loading anew")}
		}
		return err
	})
	if errors.Is(err, errGone) {
		err = fmt.Errorf("the tab has closed: it %w", errGone)
	}
	return page, err
}

// snapshot returns a renderer's document, with all its frames.
func (s *step) snapshot(ctx context.Context, r *renderer) (*outline.Document, error) {
	document, err := r.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if deferred := document.Deferred(); len(deferred) > 0 {
		for _, n := range deferred {
			if el, err := s.tab.element(ctx, n); err == nil {
				_ = el.do(ctx, "layOut") // the next snapshot meets any lasting fault
			}
		}
		if document, err = r.snapshot(ctx); err != nil {
			return nil, err
		}
	}
	for _, inner := range document.Documents() {
		s.showPDF(ctx, inner)
	}
	for _, inner := range s.tab.allRenderers() {
		if inner.parent == r.session.ID {
			s.addFrame(ctx, document, r, inner)
		}
	}
	return document, nil
}

func (r *renderer) snapshot(ctx context.Context) (*outline.Document, error) {
	source := r.source()
	snapshot, err := ask(ctx, r, captureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: outline.Styles})
	if err != nil {
		return nil, err
	}
	if len(snapshot.Documents) == 0 {
		return nil, &devtools.Refusal{Message: "there is no document"}
	}
	return snapshot.Parse(source), nil
}

// addFrame puts a cross-origin frame into the document around it. One that has gone meanwhile is left out.
func (s *step) addFrame(ctx context.Context, document *outline.Document, outer, inner *renderer) {
	found, err := ask(ctx, outer, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: inner.frame})
	owner := document.FrameElement(int64(found.BackendNodeID))
	if err != nil || owner == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, frameWait)
	defer cancel()
	content, err := s.snapshot(ctx, inner)
	if err == nil {
		content.PutInto(owner)
	} else if slices.Contains([]error{context.DeadlineExceeded, errCrashed}, err) {
		s.chrome.notices.add("A frame does not respond, and is left out.")
	}
}
