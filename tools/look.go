package tools

import (
	"context"
	"image"
	"strings"

	"reins/tools/seat"
)

var stillnessWords = map[seat.Stillness]string{
	seat.Unchanged: "The screen is unchanged by the last action: it had no visible effect, or the application is slow.",
	seat.Moving:    "Part of the screen was still changing, as a video or a spinner does.",
	seat.Busy:      "The application was still busy, so this may not be the outcome: look again before you repeat anything.",
}

// Look waits for the screen to settle, and returns the picture that frame chooses.
// The view that frame returns, if any, is the planner's from then on.
func (e *Env) Look(ctx context.Context, frame func(whole View) (area image.Rectangle, size image.Point, view *View, err error)) (Result, error) {
	stillness, err := e.Seat.Settle(ctx)
	if err != nil {
		return Result{}, err
	}
	area, size, view, err := frame(ViewOf(e.Seat.Desktop(), e.View.Grid))
	if err != nil {
		return Result{}, err
	}
	notes := []string{stillnessWords[stillness]}
	if view != nil {
		e.Seat.Observed()
		if view.Area != e.Seat.Desktop().Bounds() {
			notes = append(notes, "Until the next screenshot, coordinates count in this picture.")
		}
	}
	taken, err := e.Seat.Picture(ctx, area, size)
	return Result{Text: strings.TrimSpace(strings.Join(notes, " ")), Picture: taken, View: view}, err
}

// WholeScreen is the frame of a full screenshot.
func WholeScreen(whole View) (image.Rectangle, image.Point, *View, error) {
	return whole.Area, whole.Shot, &whole, nil
}
