package field

import (
	"context"
	"errors"

	"reins/tools/desktop"
)

// fillSpin leaves the field and comes back, as only then does a spin box take its text for its value, or correct it.
func (f *filler) fillSpin(ctx context.Context) (remark string, err error) {
	err = f.retype(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return "", errors.New("a spin box takes no tab or line break")
	}
	if err == nil {
		err = f.press(ctx, desktop.Tab)
	}
	if err != nil {
		return "", err
	}
	// In a window with no other control the focus stays, and that is no failure.
	if _, err := await(ctx, shortLag, func() (bool, error) {
		now, _ := f.focused(ctx) // it may be on a control that tells nothing
		return now.Ref != f.field.Ref, nil
	}); err != nil {
		return "", err
	}
	if _, err := f.moveTo(ctx, f.target); err != nil {
		return "", err
	}
	same, err := await(ctx, longLag, func() (bool, error) {
		exact, err := f.isExact(ctx)
		return exact || sameNumber(withoutUnit(f.held.Content), withoutUnit(f.want)), err
	})
	switch {
	case err != nil:
		return "", err
	case !same:
		return "", f.mismatch()
	}
	return f.remark(), nil
}
