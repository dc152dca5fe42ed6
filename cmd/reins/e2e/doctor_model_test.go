package e2e

import (
	"bytes"
	"fmt"
	"image"
	"regexp"
	"strings"
	"testing"

	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/ui/doctor/target"
)

// seeSquare does what a model with vision does: it finds the square in the request's last picture.
func seeSquare(t *testing.T, seen modeltest.Seen) (middle, size image.Point, colour string) {
	shown, _, err := image.Decode(bytes.NewReader(seen.LastImage))
	if err != nil {
		t.Error(err)
		return middle, size, ""
	}
	size = shown.Bounds().Size()
	var square image.Rectangle
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		r, g, b, _ := shown.At(x, y).RGBA()
		for name, value := range target.Colours {
			if value == r>>8<<16|g>>8<<8|b>>8 {
				square, colour = square.Union(image.Rect(x, y, x+1, y+1)), name
			}
		}
	}
	return square.Min.Add(square.Max).Div(2), size, colour
}

// clicksSquare answers with a click, at the point that count makes of the square's middle, and then with the colour.
func clicksSquare(t *testing.T, v vendor, count func(middle, size image.Point) image.Point) func(modeltest.Seen) reply {
	colour := ""
	return func(seen modeltest.Seen) reply {
		if len(seen.Images) == 0 {
			return calls(act("screenshot", `{}`))
		}
		if colour != "" {
			return reply{Text: colour}
		}
		var middle, size image.Point
		middle, size, colour = seeSquare(t, seen)
		at := count(middle, size)
		return calls(v.do(v.click, at.X, at.Y))
	}
}

func inPixels(middle, _ image.Point) image.Point { return middle }

func inThousandths(middle, size image.Point) image.Point {
	return image.Pt(middle.X*1000/size.X, middle.Y*1000/size.Y)
}

func pressesNamedKey(seen modeltest.Seen) reply {
	key := regexp.MustCompile(`press (F\d)`).FindStringSubmatch(seen.Told)
	switch {
	case strings.Contains(seen.Told, "test of your setup"):
		return calls(function("windows", `{}`))
	case key != nil && seen.Turns == 1:
		return calls(function("key", fmt.Sprintf(`{"keys":%q}`, key[1])))
	}
	return finished
}

func TestDoctorTriesAModelAndSaysWhereItWentWrong(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	model := modeltest.Start(t)
	reins := rig.NewHome(t, rig.Environ(t), "").WithModel(model)
	reins.Env = append(reins.Env, "GEMINI_API_KEY=a-wrong-key-0123456789")
	reins.Serve()
	always := func(answer reply) func(modeltest.Seen) reply { return func(modeltest.Seen) reply { return answer } }
	guesses := func(seen modeltest.Seen) reply {
		if seen.Turns == 0 {
			return calls(function("click", `{"x":5,"y":5}`))
		}
		return reply{Text: "Purple"}
	}
	for _, c := range []struct {
		model   string
		respond func(modeltest.Seen) reply
		code    int
		says    []string
	}{
		{vendors[0].model, clicksSquare(t, vendors[0], inPixels), 0, []string{"ok    vision", "ok    coordinates", "ok    task: done in 3 turns"}},
		{"ollama/blind", pressesNamedKey, 0, []string{"warn  vision", "ok    keyboard", "ok    task"}},
		{"gemini/gemini-3.8-flash", nil, 1, []string{"fail  key: Gemini answered 400", "reins login gemini"}},
		{"ollama/absent", nil, 1, []string{"fail  model name", "ollama pull absent"}},
		{"chat/talker", always(reply{Text: "I have clicked it."}), 1, []string{"ok    service", `fail  tool calls`, "I have clicked it."}},
		{"chat/guesser", guesses, 1, []string{"ok    tool calls", "fail  vision", "vision: no"}},
		{"chat/other-grid", clicksSquare(t, vendors[3], inThousandths), 1, []string{"ok    vision", "fail  coordinates", "missed", "coordinates: thousandths"}},
		{"chat/eager", always(calls(function("launch", `{"command":"true"}`))), 1, []string{"fail  task", "needed your approval"}},
	} {
		model.RespondWith(c.respond)
		doctor := reins.CLI("doctor", "--model", c.model)
		rig.Equal(t, c.model+": the exit code", doctor.Code(), c.code)
		rig.Contains(t, doctor.Out.String(), c.says...)
	}
}
