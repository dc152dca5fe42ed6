package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"reins/tools"
	"reins/tools/browser/devtools"
	"reins/tools/seat"
)

// question is a confirm or a prompt that waits for its answer. It is also the error of all that it holds up.
type question page.EventJavascriptDialogOpening

func (q question) Error() string {
	text := fmt.Sprintf("a %s dialog is open: %q", q.Type, tools.Shorten(q.Message, 1000))
	if q.DefaultPrompt != "" {
		text += fmt.Sprintf(", with the text %q", tools.Shorten(q.DefaultPrompt, 300))
	}
	return text + ". Answer it with the action dialog"
}

func isQuestion(err error) bool { return errors.As(err, new(question)) }

// dialogs follows the dialogs of a tab's scripts. While one is open, the page stands still.
type dialogs struct {
	session devtools.Session

	mu   sync.Mutex
	open *page.EventJavascriptDialogOpening // nil if none is
	// closedAlert says that the last dialog was one that needed no answer.
	closedAlert bool
	free        context.Context // nil until it is first wanted
	block       context.CancelCauseFunc
}

func asks(dialog *page.EventJavascriptDialogOpening) bool {
	return dialog != nil && (dialog.Type == page.DialogTypeConfirm || dialog.Type == page.DialogTypePrompt)
}

func (d *dialogs) handle(event devtools.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	devtools.On(event, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) {
		d.open, d.closedAlert = &e, false
		if asks(d.open) {
			d.unaskedLocked()
			d.block(question(e))
		}
	})
	devtools.On(event, page.JavascriptDialogClosed, func(page.EventJavascriptDialogClosed) {
		if asks(d.open) {
			d.free = nil
		}
		d.open = nil
	})
}

// unasked returns a context that ends, with the question as its cause, once the page asks one.
func (d *dialogs) unasked() context.Context {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.unaskedLocked()
}

func (d *dialogs) unaskedLocked() context.Context {
	if d.free == nil {
		d.free, d.block = context.WithCancelCause(context.Background())
	}
	return d.free
}

// asking returns the open question, or nil.
func (d *dialogs) asking() error { return context.Cause(d.unasked()) }

// closeUnasking closes an alert, and agrees to leave a page.
func (d *dialogs) closeUnasking(notices *notices) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open == nil || asks(d.open) {
		return
	}
	if d.open.Type == page.DialogTypeAlert {
		notices.add("The page showed an alert, which was closed: %q", tools.Shorten(d.open.Message, 1000))
	} else {
		notices.add("The page warned of unsaved changes, and was left.")
	}
	d.closedAlert = true
	devtools.Send(d.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
}

// cancel closes an open question, as leaving its page does.
func (d *dialogs) cancel(ctx context.Context) (err error) {
	if d.asking() != nil {
		_, err = devtools.Call(ctx, d.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	}
	return err
}

// answerDialog accepts or cancels the open question. A prompt that is given no text keeps its own.
func (s *step) answerDialog(ctx context.Context, accept bool, text *string) error {
	d := &s.tab.dialogs
	asked, isOpen := errors.AsType[question](d.asking())
	if !isOpen {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.closedAlert {
			d.closedAlert = false
			return nil
		}
		return errors.New("no dialog is open. One that is a part of the page is answered with click")
	}
	answer := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: asked.DefaultPrompt}
	if text != nil {
		answer.PromptText = *text
	}
	return s.input.Do(ctx, func(turn *seat.Turn) error {
		at, err := s.dialogOnScreen(turn)
		if err != nil {
			return err
		}
		return turn.Ring(at, func() error {
			if now := d.asking(); !errors.Is(now, asked) {
				return errors.New("the dialog was closed before it was answered")
			}
			var sent devtools.Answer[cdp.Empty]
			if err := turn.Activate(func() { sent = devtools.Send(d.session, page.HandleJavaScriptDialog, answer) }); err != nil {
				return err
			}
			_, err := sent.Wait(ctx)
			return err
		})
	})
}
