package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// Args is the arguments of all the tools that vendors' own actions become.
// What a model left out stays out, so that the tool's check finds it.
type Args struct {
	X      *int    `json:"x,omitempty"`
	Y      *int    `json:"y,omitempty"`
	ToX    *int    `json:"to_x,omitempty"`
	ToY    *int    `json:"to_y,omitempty"`
	Path   [][]int `json:"path,omitempty"`
	Here   bool    `json:"here,omitempty"`
	Button string  `json:"button,omitempty"`
	Count  int     `json:"count,omitempty"`
	DX     int     `json:"dx,omitempty"`
	DY     int     `json:"dy,omitempty"`
	Keys   string  `json:"keys,omitempty"`
	Text   *string `json:"text,omitempty"`
	Repeat *int    `json:"repeat,omitempty"`
	HoldMS *int    `json:"hold_ms,omitempty"`
	MS     *int    `json:"ms,omitempty"`
	Region []int   `json:"region,omitempty"`

	Question string `json:"question,omitempty"`
}

// For returns the call of a tool with these arguments.
func (a Args) For(tool string) Call {
	args, err := json.Marshal(a)
	return Call{Tool: tool, Args: args, Fault: err}
}

// Scrolling returns the call that scrolls some notches in a direction.
func (a Args) Scrolling(direction string, notches int) Call {
	way, known := map[string][2]int{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[direction]
	if !known || notches < 1 {
		return Faulty("scroll", errors.New("needs a direction of up, down, left or right, and an amount above 0"))
	}
	a.Here, a.DX, a.DY = a.X == nil && a.Y == nil, way[0]*notches, way[1]*notches
	return a.For("scroll")
}

// Faulty is the call for an action that cannot be understood. It fails, and tells the model why.
func Faulty(action string, fault error) Call {
	return Call{Tool: action, Fault: fmt.Errorf("%s: %w", action, fault)}
}

// Notches turns a distance in pixels into turns of the wheel: at least one, unless it is 0.
func Notches(pixels int) int {
	const perNotch = 100
	if pixels == 0 {
		return 0
	}
	return int(math.Copysign(max(1, math.Round(math.Abs(float64(pixels))/perNotch)), float64(pixels)))
}

// Millis converts seconds that may have been left out.
func Millis(seconds *float64) *int {
	if seconds == nil {
		return nil
	}
	return new(int(min(*seconds, math.MaxInt32/1000) * 1000))
}
