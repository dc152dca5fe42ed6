package dialecttest

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"slices"
	"strconv"
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/modeltest"
	"reins/tools"
	"reins/tools/builtin"
	"reins/tools/picture"
)

// photo returns a JPEG, as a screen that is like a photograph gives.
func photo(t *testing.T, size image.Point) *picture.Picture {
	t.Helper()
	var data bytes.Buffer
	if err := jpeg.Encode(&data, image.NewGray(image.Rectangle{Max: size}), nil); err != nil {
		t.Fatal(err)
	}
	return &picture.Picture{MIME: "image/jpeg", Data: data.Bytes(), Size: size}
}

func (v Vendor) showsScreenAfterFunctions(t *testing.T) {
	s := v.Start(t, calling(listWindows), calling(v.Click), calling(listWindows), done)
	news := planner.News{Message: Goal}
	for turn := range 4 {
		size := image.Pt(20+turn, 10)
		news.Observed = &planner.Result{Picture: photo(t, size), Text: "The screen was still changing."}
		s.Next(news)
		request := s.LastRequest()
		Contains(t, request.Told, news.Message, news.Notice, "still changing")
		if !slices.Contains(request.Images, size) {
			t.Errorf("request %d has the pictures %v, and not the latest screen", turn+1, request.Images)
		}
		news = planner.News{Results: []planner.Result{{Text: "One window"}}, Notice: "From reins: mind the time."}
	}
}

func (v Vendor) returnsOtherPictures(t *testing.T) {
	s := v.Start(t)
	s.Server.Respond = func(modeltest.Seen) reply { return calling(listWindows) }
	s.Begin()
	file := image.Pt(33, 44)
	s.Next(planner.News{Results: []planner.Result{{Text: "chart.jpg", Picture: photo(t, file)}}, Observed: &planner.Result{Picture: Picture(t, image.Pt(64, 48))}})
	request := s.LastRequest()
	Contains(t, request.Told, "chart.jpg")
	if !slices.Contains(request.Images, file) {
		t.Errorf("the pictures have the sizes %v, and the file's is %v", request.Images, file)
	}
}

func (v Vendor) followsUpWords(t *testing.T) {
	s := v.Start(t, done, done)
	s.Begin()
	s.Next(planner.News{Message: "Print it too"})
	Contains(t, s.LastRequest().Body, Goal, "Print it too")
}

func (v Vendor) asksAgainAfterEmptyAnswer(t *testing.T) {
	s := v.Start(t, calling(v.Click), reply{}, calling(v.Click))
	s.Begin()
	if _, err := s.Try(oneSuccess); !errors.Is(err, planner.ErrGoOn) {
		t.Fatalf("an empty answer gave %v", err)
	}
	s.Next(planner.News{})
	Contains(t, s.LastRequest().Told, "was empty")
}

// foreignSchemas are of the kinds that MCP servers send.
var foreignSchemas = []string{
	`{"type":"object","oneOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},{"properties":{"slug":{"type":"string"}},"required":["slug"]}]}`,
	`{"allOf":[{"$ref":"#/$defs/Base"},{"anyOf":[{"required":["owner"]}]}],"$defs":{"Base":{"properties":{"owner":{"type":"string"}}}}}`,
	`{"type":["object","null"],"not":{"required":["a"]},"properties":{"anything":true,"tags":{"type":"array"},"old":{"type":"string","required":true}}}`,
}

func (v Vendor) declaresEverySchema(t *testing.T) {
	v.Registry = builtin.All()
	for i, schema := range foreignSchemas {
		v.Registry = append(v.Registry, tools.Foreign("foreign"+strconv.Itoa(i), "", "Another program's tool.", json.RawMessage(schema), nil))
	}
	s := v.Start(t, done)
	s.Begin()
	Contains(t, s.LastRequest().Body, `"slug":`, `"owner":`, `"anything":`)
}
