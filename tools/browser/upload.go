package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"reins/control/proc"
	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
	"reins/tools/seat"
)

// catchFileDialogs keeps the system's file dialog shut until stop is called. At other times it is the person's to use.
func (s *step) catchFileDialogs() (stop func()) {
	t := s.tab
	intercept := func(enabled bool) {
		for _, r := range t.allRenderers() {
			devtools.Send(r.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: enabled})
		}
	}
	intercept(true)
	s.askedForFile = t.chooser.get()
	t.chooser.put(outline.Key{})
	return func() {
		intercept(false)
		if t.chooser.get() != (outline.Key{}) {
			s.chrome.notices.add("The page asks for a file: use upload.")
		}
	}
}

// upload gives a file to a file field, or to whatever asks for one when it is clicked.
// With no element named, it goes to what has just asked, or else to the page's only file field.
func (s *step) upload(ctx context.Context, p prepared) error {
	// The browser reads a file only when the page sends it, and by then the path could lead elsewhere.
	folder, err := proc.MkdirTemp(s.env.Resources.World(), s.chrome.temp, "upload-")
	if err != nil {
		return err
	}
	copied, err := p.upload().CopyInto(ctx, s.env, folder)
	if err != nil {
		return err
	}
	defer s.tab.chooser.put(outline.Key{})
	return s.use(ctx, &p.elements[0], func(el *element) error {
		field, err := s.fileField(ctx, el, p.target().given())
		if err != nil {
			return err
		}
		r := s.tab.rendererOf(field.Source)
		if r == nil {
			return errGone
		}
		files := dom.SetFileInputFilesParams{Files: []string{copied}, BackendNodeID: cdp.BackendNodeID(field.ID)}
		return s.input.Do(ctx, func(turn *seat.Turn) error {
			give := func() error { return reacted(dispatch(turn, turn.Activate, r, dom.SetFileInputFiles, files)) }
			if s.tab.chooser.get() == field {
				return give() // the click has had its ring
			}
			return s.ringAt(turn, el, give)
		})
	})
}

// fileField returns the field that an upload to an element is for. It clicks the element if only that can tell.
func (s *step) fileField(ctx context.Context, el *element, named bool) (field outline.Key, err error) {
	if !named {
		return s.impliedFileField(ctx)
	}
	if n := el.node.Field(); n.InputType() == "file" {
		if n.Has("disabled") {
			return field, problem("is disabled")
		}
		return n.Key, nil
	}
	if err := s.click(ctx, el, input.MouseButtonLeft, 1); err != nil {
		return field, err
	}
	err = poll(ctx, readyWait, eventPoll, func() error {
		if field = s.tab.chooser.get(); field == (outline.Key{}) {
			return notYet{problem("was clicked, and asked for no file")}
		}
		return nil
	})
	return field, err
}

func (s *step) impliedFileField(ctx context.Context) (outline.Key, error) {
	if s.askedForFile != (outline.Key{}) {
		return s.askedForFile, nil
	}
	page, err := s.capture(ctx)
	if err != nil {
		return outline.Key{}, err
	}
	if len(page.FileFields) != 1 {
		return outline.Key{}, errors.New("the page has no file field, or several: give the ref or name of the field, or of the button that asks for the file")
	}
	return page.FileFields[0].Key, nil
}
