package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"reins/hitl"
	"reins/tools"
	"reins/tools/picture"
)

type screenshot struct {
	Region  []int `json:"region,omitempty" jsonschema:"[x, y, width, height] to zoom in on"`
	Monitor *int  `json:"monitor,omitempty" jsonschema:"one monitor, counted from 1"`
}

func screenshotTool() tools.Tool {
	return tools.Define[screenshot]("screenshot", hitl.Screen, "Look at the screen, or at a part of it.")
}

func (s screenshot) region() image.Rectangle {
	return image.Rect(0, 0, s.Region[2], s.Region[3]).Add(image.Pt(s.Region[0], s.Region[1]))
}

func (s screenshot) Check(view tools.View) error {
	switch {
	case s.Region == nil:
		return checkRange("monitor", orOne(s.Monitor), 1, 64)
	case s.Monitor != nil:
		return errors.New("give region or monitor, but not both")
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
	}
	return "Take a screenshot"
}

func (s screenshot) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return env.Look(ctx, func(whole tools.View) (area image.Rectangle, size image.Point, view *tools.View, err error) {
		switch {
		case s.Region != nil:
			area = env.View.AreaToScreen(s.region())
			return area, picture.Fill(area.Size()), nil, nil
		case s.Monitor == nil:
			return tools.WholeScreen(whole)
		}
		monitors, err := env.Seat.Desktop().Monitors()
		err = cmp.Or(err, checkRange("monitor", *s.Monitor, 1, len(monitors)))
		if err != nil {
			return area, size, nil, err
		}
		one := whole.Of(monitors[*s.Monitor-1].Intersect(whole.Area))
		if whole.Grid != tools.ScreenPixels {
			view = &one
		}
		return one.Area, one.Shot, view, nil
	})
}
