package field

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"reins/tools/desktop"
	"reins/tools/locate"
)

const (
	roleCombo     = "combo box"
	roleSpin      = "spin button"
	roleParagraph = "paragraph"
)

var errNoFocus = errors.New("it does not take the keyboard focus")

// checkFillable refuses an element that takes no text, before anything is sent to it.
func (f form) checkFillable(ctx context.Context, target desktop.Element) error {
	switch {
	case f.takesText(target) || target.Role == roleCombo && f.holdsField(ctx, target):
		return nil
	case target.Role == roleCombo:
		return errors.New("this combo box takes no text: click it, and then the choice")
	case target.Role == desktop.RoleField:
		return errors.New("the field is read-only")
	}
	return fmt.Errorf("it is a %s, which takes no text", target.Role)
}

func (f form) holdsField(ctx context.Context, combo desktop.Element) bool {
	tree, _ := f.env.Access.Elements(ctx, f.window, false) // the combo box was found in it a moment ago
	return slices.ContainsFunc(tree.Elements, func(e desktop.Element) bool { return f.takesText(e) && locate.Center(e.Bounds).In(combo.Bounds) })
}

// moveTo gives an element the keyboard, with a click only if it cannot be asked. It returns the element or the field inside it.
func (f form) moveTo(ctx context.Context, target desktop.Element) (field desktop.Element, err error) {
	arrived := func() (there bool, err error) {
		field, there, err = f.focusedIn(ctx, target)
		return there, err
	}
	there, err := arrived()
	// A sheet's current cell claims the focus also while a tool bar has it.
	if err == nil && f.editor() != nil && (!there || target.Role == desktop.RoleCell) {
		there = false
		err = f.env.Seat.Edit(ctx, f.window.ID, func(ctx context.Context) error { return f.editor().FocusElement(ctx, target.Ref) })
		if err == nil {
			there, err = await(ctx, longLag, arrived)
		}
	}
	if !there && (err == nil || errors.Is(err, errors.ErrUnsupported)) {
		err = f.click(ctx, target)
		if err == nil {
			there, err = await(ctx, longLag, arrived)
		}
	}
	if err == nil && !there {
		err = errNoFocus
	}
	return field, err
}

// focusedIn returns the element that has the keyboard, and whether that is the target or lies inside it.
func (f form) focusedIn(ctx context.Context, target desktop.Element) (focused desktop.Element, inside bool, err error) {
	editor := f.editor()
	if editor != nil && target.Editable && target.Role != roleCombo && target.Role != desktop.RoleCell {
		if field, err := editor.Field(ctx, target.Ref); err == nil && field.Focused {
			return target, true, nil
		}
	}
	focused, err = f.focused(ctx)
	if errors.Is(err, desktop.ErrNoFocus) {
		return focused, false, nil
	}
	return focused, err == nil && (focused.Ref == target.Ref || editor != nil && editor.Encloses(ctx, target.Ref, focused.Ref)), err
}

func (f form) click(ctx context.Context, target desktop.Element) error {
	at := locate.Center(target.Bounds)
	if err := f.env.Seat.Uncover(ctx, f.window, at); err != nil {
		return err
	}
	return f.env.Seat.Click(ctx, at, desktop.Left, 1, nil)
}
