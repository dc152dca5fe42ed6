package tools

import (
	"context"
	"image"
	"strings"
	"testing"
)

type greet struct {
	Name    string      `json:"name"`
	Times   int         `json:"times,omitempty"`
	Element *ElementRef `json:"element,omitempty"`
}

func (greet) Check(View) error                          { return nil }
func (g greet) Describe() string                        { return "Greet " + g.Name }
func (greet) Run(context.Context, *Env) (Result, error) { return Result{}, nil }

func TestABadCallIsToldWhatToChange(t *testing.T) {
	registry := Registry{Define[greet]("greet", "", "")}
	for args, want := range map[string]string{
		`{"naem":"a"}`:                       `greet: unknown argument "naem": did you mean "name"?`,
		`{"name":null}`:                      "greet: needs name",
		`"a"`:                                "greet: wants named arguments, as in {name: ...}",
		`{"name":"a","times":"x"}`:           "greet: times must be a whole number, not a string",
		`{"name":"a","element":{"rolle":1}}`: `greet: element: unknown argument "rolle": did you mean "role"?`,
	} {
		if _, _, err := registry.Prepare("greet", []byte(args), View{}); err == nil || err.Error() != want {
			t.Errorf("%s gives %v, want %s", args, err, want)
		}
	}
	if _, action, err := registry.Prepare(" Greet", []byte(`{"Name":"Ann"}`), View{}); err != nil || action.Describe() != "Greet Ann" {
		t.Errorf("a call in other letter case gives %v, %v", action, err)
	}
}

func TestShortenCountsCharactersAndMarksOnlyACut(t *testing.T) {
	if whole, cut := Shorten("äöü", 3), Shorten("äöü", 2); whole != "äöü" || cut != "äö…" {
		t.Errorf("got %q and %q", whole, cut)
	}
}

func TestAPageEndsBetweenCharacters(t *testing.T) {
	start := strings.Repeat("a", MaxText-1)
	text := start + "€!"
	if first := Page(text, 0); first != start+More(len(start), int64(len(text))) {
		t.Errorf("the first page ends in %q", first[len(start)-1:])
	}
	if rest := Page(text, len(start)); rest != "€!" {
		t.Errorf("the second page is %q", rest)
	}
}

func TestEveryGridsPointsSurviveATripToTheScreen(t *testing.T) {
	monitor := image.Rect(1920, 0, 1920+3840, 2160)
	for _, grid := range []Grid{ScreenPixels, ShotPixels, PixelsBy28, Thousandths} {
		view := View{Grid: grid}.Of(monitor)
		for _, p := range []image.Point{{}, view.Size.Div(3), view.Size.Sub(image.Pt(1, 1))} {
			if at := view.ToScreen(p); !at.In(monitor) || view.FromScreen(at) != p {
				t.Errorf("in grid %d, %v goes to %v and back to %v", grid, p, at, view.FromScreen(at))
			}
		}
	}
}

func TestStateBelongsToOneRunAndEndsWithIt(t *testing.T) {
	var counters PerRun[int]
	var first, second RunResources
	*counters.Of(&first) = 7
	if mine, other := *counters.Of(&first), *counters.Of(&second); mine != 7 || other != 0 {
		t.Errorf("the runs have %d and %d", mine, other)
	}
	first.Close()
	counters.Of(&first) // as a call does that was abandoned
	if _, kept := counters.states[&first]; kept || len(counters.states) != 1 {
		t.Errorf("after one of two runs has ended, the states are %v", counters.states)
	}
}
