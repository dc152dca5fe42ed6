package field

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"reins/tools/desktop"
)

// retype sends no Enter or Tab, as they might submit a form or leave the field.
func (f *filler) retype(ctx context.Context) error {
	if strings.ContainsAny(f.want, "\n\t") {
		return errors.ErrUnsupported
	}
	if err := f.selectAll(ctx); err != nil {
		return err
	}
	if f.want == "" {
		return f.press(ctx, desktop.Backspace)
	}
	return f.env.Seat.Type(ctx, []rune(f.want), 0)
}

func (f *filler) set(ctx context.Context) error {
	if f.editor() == nil {
		return errors.ErrUnsupported
	}
	return f.env.Seat.Edit(ctx, f.window.ID, func(ctx context.Context) error { return f.editor().SetText(ctx, f.subject().Ref, f.want) })
}

func (f *filler) paste(ctx context.Context) error {
	if _, lends := f.env.Seat.Desktop().(desktop.Lender); !lends || f.want == "" {
		return errors.ErrUnsupported
	}
	if err := f.selectAll(ctx); err != nil {
		return err
	}
	return f.env.Seat.Paste(ctx, f.window.ID, f.want, f.awaitArrival)
}

func (f *filler) selectAll(ctx context.Context) error {
	switch {
	case f.field.Role == desktop.RoleCell:
		// Its editor opens with the caret at the end. Ctrl+A would come late, and select the whole sheet.
		return f.press(ctx, desktop.Ctrl, desktop.Shift, desktop.Home)
	case runtime.GOOS == "darwin":
		return f.press(ctx, desktop.Super, 'a')
	}
	return f.press(ctx, desktop.Ctrl, 'a')
}

// press refuses to send a key to another window, such as a dialog that the last one has opened.
func (f *filler) press(ctx context.Context, chord ...desktop.Key) error {
	now, err := f.env.Seat.IntendedWindow(ctx, nil)
	if err != nil {
		return err
	}
	if now.ID != f.window.ID {
		return fmt.Errorf("the window %q took the focus", now.Title)
	}
	if err := f.env.Seat.Key(ctx, chord, 0, 1); err != nil {
		return err
	}
	// LibreOffice acts on a shortcut only after the keys that came with it.
	return f.env.Seat.AwaitHandled(ctx)
}
