package locate

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// imageLocator finds a small picture among the screen's pixels.
type imageLocator struct{}

func (imageLocator) describe(anchor Anchor) string {
	if strings.HasPrefix(anchor.Image, "data:") {
		return "an image"
	}
	return "the image " + tools.Quote(anchor.Image)
}

func (imageLocator) search(env *tools.Env, anchor Anchor, purpose Purpose) (SearchFunc, error) {
	data, err := tools.ImageData(env.Resources.Images, anchor.Image)
	if err != nil {
		return nil, err
	}
	patch, err := picture.ReadPatch(data)
	if err != nil {
		return nil, fmt.Errorf("the image cannot be used: %w", err)
	}
	return func(context.Context) (Match, error) { return findImage(env, patch, anchor.Window, purpose) }, nil
}

func findImage(env *tools.Env, patch *picture.Patch, windowName string, purpose Purpose) (Match, error) {
	desk := env.Seat.Desktop()
	named, _, err := WindowsInView(env, windowName)
	if err != nil {
		return Match{}, err
	}
	area := desk.Bounds()
	if windowName != "" {
		area = image.Rectangle{}
		for _, window := range named {
			area = area.Union(window.Bounds.Intersect(desk.Bounds()))
		}
	}
	var places []image.Rectangle
	if err := desk.Capture(area, func(frame desktop.Frame) { places = patch.Find(frame) }); err != nil {
		return Match{}, err
	}
	var matches []Match
	for _, place := range places {
		// Another window may lie over the named one, and show the same image.
		window, err := OwnerAt(env, Center(place))
		if err != nil {
			return Match{}, err
		}
		if windowName == "" || hasWindow(named, window.ID) {
			matches = append(matches, Match{Bounds: place, Window: window})
		}
	}
	switch {
	case len(matches) == 0:
		return Match{}, NotFound{Hint: "it may be covered, or drawn in another theme or size"}
	case len(matches) > 1 && purpose == ToAct:
		return Match{}, NotFound{Hint: fmt.Sprintf("it shows in %d places, so name its window or use a larger image", len(matches))}
	}
	return matches[0], nil
}

// InlineImage returns one of the script's images as a data: URL, which needs no script beside it.
func InlineImage(env *tools.Env, name string) (string, error) {
	data, err := tools.ImageData(env.Resources.Images, name)
	return dataURL(data), err
}

func dataURL(file []byte) string { return tools.ImagePrefix + base64.StdEncoding.EncodeToString(file) }
