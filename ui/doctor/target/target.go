// Package target is the window on which the doctor tries a model: a coloured square on
// white, which records what it receives. It needs an X server and nothing else.
package target

import (
	"encoding/json"
	"image"
	"os"
)

// Command is the hidden command of reins that shows the window. Its argument is the path of a Record.
const Command = "doctor-window"

// TitlePrefix begins the window's title. The rest names the key that a model without vision is to press.
const TitlePrefix = "reins test: press F"

// Colours are those that the square may have.
var Colours = map[string]uint32{"red": 0xe00000, "green": 0x00a000, "blue": 0x0030ff, "yellow": 0xffe000, "black": 0x000000}

// Record is what the window shows and what it has received, in screen pixels.
type Record struct {
	Screen image.Point
	Square image.Rectangle
	Colour string
	// FunctionKey is the number in the title, and KeyPressed says that this key has arrived.
	FunctionKey int
	KeyPressed  bool
	Clicks      []image.Point
}

// Read returns the record that a window keeps at path.
func Read(path string) (record Record, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	return record, err
}
