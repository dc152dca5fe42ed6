package computer

import (
	"encoding/base64"
	"fmt"
	"image"
	"slices"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// inlineImage returns an image in the form that needs no script beside it.
func inlineImage(env *tools.Env, name string) (string, error) {
	data, err := tools.ImageData(env.Resources.Images, name)
	return tools.ImagePrefix + base64.StdEncoding.EncodeToString(data), err
}

func loadPatch(env *tools.Env, name string) (*picture.Patch, error) {
	data, err := tools.ImageData(env.Resources.Images, name)
	if err != nil {
		return nil, err
	}
	patch, err := picture.ReadPatch(data)
	if err != nil {
		return nil, fmt.Errorf("the image cannot be used: %w", err)
	}
	return patch, nil
}

func findImage(env *tools.Env, patch *picture.Patch, in string, anyWillDo bool) (found, error) {
	desk := env.Seat.Desktop()
	wanted, _, err := searched(env, in)
	if err != nil {
		return found{}, err
	}
	area := desk.Bounds()
	if in != "" {
		area = image.Rectangle{}
		for _, window := range wanted {
			area = area.Union(window.Bounds.Intersect(desk.Bounds()))
		}
	}
	var places []image.Rectangle
	if err := desk.Capture(area, func(frame desktop.Frame) { places = patch.Find(frame) }); err != nil {
		return found{}, err
	}
	var hits []found
	for _, place := range places {
		// Another window may lie over the named one, and show the same image.
		window, err := ownerAt(env, middle(place))
		if err != nil {
			return found{}, err
		}
		if in == "" || slices.ContainsFunc(wanted, func(w desktop.Window) bool { return w.ID == window.ID }) {
			hits = append(hits, found{bounds: place, window: window})
		}
	}
	switch {
	case len(hits) == 0:
		return found{}, missing{"it may be covered, or drawn in another theme or size"}
	case len(hits) > 1 && !anyWillDo:
		return found{}, missing{fmt.Sprintf("it shows in %d places, so name its window or use a larger image", len(hits))}
	}
	return hits[0], nil
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
