package field

import (
	"context"
	"errors"
	"strings"

	"reins/tools/desktop"
)

// editCell opens a cell's editor in every spreadsheet.
const editCell = desktop.F1 + 1

// fillCell commits the text to a spreadsheet's cell, as it has no value before. The sheet corrects
// text as it leaves the editor, but not text that is pasted on the cell.
func (f *filler) fillCell(ctx context.Context) (remark string, err error) {
	routes := []route{
		f.enterInCell,
		func(ctx context.Context) error { return f.pasteOnCell(ctx, f.want) },
		func(ctx context.Context) error { return f.pasteOnCell(ctx, escapeForSheet(f.want)) },
	}
	for _, enter := range routes {
		err := enter(ctx)
		if errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		if err != nil {
			return "", err
		}
		if same, err := f.cellHoldsText(ctx); same || err != nil {
			return f.remark(), err
		}
	}
	if _, err := f.isExact(ctx); err != nil {
		return "", err
	}
	return "", f.mismatch()
}

func (f *filler) enterInCell(ctx context.Context) error {
	if _, err := f.openEditor(ctx); err != nil {
		return err
	}
	err := f.retype(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		err = f.paste(ctx)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return errors.Join(errors.New("a cell cannot be given a tab or a line break here"), f.closeEditor(ctx, desktop.Escape))
	}
	if err != nil {
		return err
	}
	// Delete removes a completion, and does nothing otherwise.
	if err := f.press(ctx, desktop.Delete); err != nil {
		return err
	}
	return f.closeEditor(ctx, desktop.Return)
}

func (f *filler) pasteOnCell(ctx context.Context, text string) error {
	// Such text would be spread over several cells, and a formula is not to become text.
	if f.want == "" || strings.ContainsAny(text, "\n\t") || isFormula(f.want) && text != f.want {
		return errors.ErrUnsupported
	}
	return f.env.Seat.Paste(ctx, f.window.ID, text, f.awaitArrival)
}

// cellHoldsText looks into the editor if the cell shows something else, such as a formula's result or a number's format.
func (f *filler) cellHoldsText(ctx context.Context) (bool, error) {
	if exact, err := f.isExact(ctx); exact || err != nil || !isFormula(f.want) && !isPlainNumber(f.want) {
		return exact, err
	}
	editor, err := f.openEditor(ctx)
	if err != nil {
		return false, err
	}
	entered, err := f.text(ctx, editor)
	if err != nil {
		return false, err
	}
	same := sameNumber(entered.Content, f.want) || isFormula(entered.Content) && string(letters(entered.Content)) == string(letters(f.want))
	return same, f.closeEditor(ctx, desktop.Escape)
}

func (f *filler) openEditor(ctx context.Context) (editor desktop.Element, err error) {
	if err := f.press(ctx, editCell); err != nil {
		return editor, err
	}
	open, err := await(ctx, longLag, func() (bool, error) {
		editor, _ = f.focused(ctx) // for a moment nothing has the focus
		return editor.Editable && editor.Role != desktop.RoleCell, nil
	})
	if err == nil && !open {
		err = errors.New("the cell cannot be edited")
	}
	return editor, err
}

// closeEditor presses a key that ends the editing, and goes back to the cell.
func (f *filler) closeEditor(ctx context.Context, key desktop.Key) error {
	if err := f.press(ctx, key); err != nil {
		return err
	}
	closed, err := await(ctx, longLag, func() (bool, error) {
		now, _ := f.focused(ctx) // for a moment nothing has the focus
		return now.Role != "" && now.Role != roleParagraph, nil
	})
	if err != nil {
		return err
	}
	if !closed {
		return errors.New("the sheet did not accept the text")
	}
	_, err = f.moveTo(ctx, f.target)
	return err
}

func isFormula(text string) bool { return strings.HasPrefix(text, "=") }

// escapeForSheet keeps a paste from taking 007 for a number, 1/2 for a date, or quotes for delimiters.
func escapeForSheet(text string) string {
	if strings.HasPrefix(text, `"`) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return "'" + text
}
