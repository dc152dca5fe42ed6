package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
	"reins/tools/picture"
)

type screenshot struct {
	Region  []int  `json:"region,omitempty" jsonschema:"[x, y, width, height] to zoom in on"`
	Monitor *int   `json:"monitor,omitempty" jsonschema:"one monitor, counted from 1"`
	Window  string `json:"window,omitempty" jsonschema:"one window, by its title or application"`
	Active  bool   `json:"active,omitempty" jsonschema:"the window that has the focus"`
}

func screenshotTool() tools.Tool {
	return tools.Define[screenshot]("screenshot", hitl.Screen, "Look at the screen, or at a part of it. Coordinates follow a monitor's or window's picture.")
}

func (s screenshot) region() image.Rectangle {
	return image.Rect(0, 0, s.Region[2], s.Region[3]).Add(image.Pt(s.Region[0], s.Region[1]))
}

func (s screenshot) Check(view tools.View) error {
	given := slices.DeleteFunc([]bool{s.Region != nil, s.Monitor != nil, s.Window != "", s.Active}, func(isGiven bool) bool { return !isGiven })
	switch {
	case len(given) > 1:
		return errors.New("give only one of region, monitor, window and active")
	case s.Region == nil:
		return checkRange("monitor", orOne(s.Monitor), 1, 64)
	case len(s.Region) != 4 || s.Region[2] < 1 || s.Region[3] < 1:
		return errors.New("region is [x, y, width, height], with a width and height above 0")
	}
	return cmp.Or(view.Check(s.region().Min), view.Check(s.region().Max.Sub(image.Pt(1, 1))))
}

func (s screenshot) Describe() string {
	switch {
	case s.Region != nil:
		return fmt.Sprintf("Zoom in on %dx%d at %d,%d", s.Region[2], s.Region[3], s.Region[0], s.Region[1])
	case s.Monitor != nil:
		return fmt.Sprintf("Take a screenshot of monitor %d", *s.Monitor)
	case s.Window != "":
		return "Take a screenshot of the window " + tools.Quote(s.Window)
	case s.Active:
		return "Take a screenshot of the active window"
	}
	return "Take a screenshot"
}

func (s screenshot) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	covered := ""
	result, err := env.Look(ctx, func(whole tools.View) (area image.Rectangle, size image.Point, view *tools.View, err error) {
		switch {
		case s.Region != nil:
			area = env.View.AreaToScreen(s.region())
			return area, picture.Fill(area.Size()), nil, nil
		case s.Monitor != nil:
			area, err = monitorArea(env, *s.Monitor)
		case s.Window != "" || s.Active:
			area, covered, err = s.windowArea(env)
		default:
			return tools.WholeScreen(whole)
		}
		if err != nil {
			return area, size, nil, err
		}
		part := whole.Of(area.Intersect(whole.Area))
		if whole.Grid != tools.ScreenPixels {
			view = &part
		}
		return part.Area, part.Shot, view, nil
	})
	result.Text = strings.TrimSpace(result.Text + " " + covered)
	return result, err
}

func monitorArea(env *tools.Env, number int) (image.Rectangle, error) {
	monitors, err := env.Seat.Desktop().Monitors()
	if err := cmp.Or(err, checkRange("monitor", number, 1, len(monitors))); err != nil {
		return image.Rectangle{}, err
	}
	return monitors[number-1], nil
}

// windowArea also words what lies on top of the window, as the picture shows that in its place.
func (s screenshot) windowArea(env *tools.Env) (area image.Rectangle, covered string, err error) {
	named, all, err := locate.WindowsInView(env, s.Window)
	if err != nil {
		return area, "", err
	}
	isWanted := func(w desktop.Window) bool { return w.ID == named[0].ID }
	if s.Active {
		focus, _ := env.Seat.Desktop().Focused() // after an error, none has it
		isWanted = func(w desktop.Window) bool { return w.ID == focus }
	}
	at := slices.IndexFunc(all, isWanted)
	if at < 0 {
		return area, "", errors.New("no window in view has the focus")
	}
	area = all[at].Bounds
	if over := slices.IndexFunc(all[:at], func(w desktop.Window) bool { return w.Bounds.Overlaps(area) }); over >= 0 {
		covered = "The window " + tools.Quote(tools.Headline(all[over].Title)) + " covers a part of it."
	}
	return area, covered, nil
}
