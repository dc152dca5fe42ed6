package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"reins/control/proc"
	"reins/hitl"
	"reins/tools"
)

const (
	// writingPause is how long a file must have been left alone to count as written.
	writingPause = 500 * time.Millisecond
	// fileClockTick is how far the coarse clock by which the system dates files may be behind.
	fileClockTick = 20 * time.Millisecond
)

// Content is the condition that a file has been written, or that it holds exactly some text, whatever its line ends.
type Content struct {
	File   string  `json:"file,omitempty" jsonschema:"a path that must exist, and have stopped growing"`
	Equals *string `json:"equals,omitempty" jsonschema:"all the text that the file must hold"`
}

// IsSet reports whether the condition is given at all.
func (c Content) IsSet() bool { return c.File != "" || c.Equals != nil }

// Check finds what is wrong with the arguments.
func (c Content) Check() error {
	if c.File == "" {
		return errors.New("equals needs file")
	}
	return Target{Path: c.File}.CheckPath()
}

// Describe says what is waited for.
func (c Content) Describe() string {
	if c.Equals == nil {
		return "the file " + tools.Quote(c.File)
	}
	return fmt.Sprintf("the file %s to hold %s", tools.Quote(c.File), tools.Quote(*c.Equals))
}

// Scopes asks to read the file.
func (c Content) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	return Target{Path: c.File}.ScopesAs(env, hitl.Read)
}

// Unmet looks at the file once, and says how it stands if the condition does not hold.
// Unless its text is compared, the file must have been written or moved there after since.
func (c Content) Unmet(env *tools.Env, since time.Time) error {
	_, err := Target{Path: c.File}.Use(env, func(path string) (string, error) {
		if c.Equals == nil {
			return "", checkWritten(env.Resources.World(), path, since)
		}
		return "", c.compare(env.Resources.World(), path)
	})
	return err
}

func checkWritten(world proc.Files, path string, since time.Time) error {
	info, err := world.Lstat(path)
	switch {
	case err != nil:
		return err
	case lastChange(info).Add(fileClockTick).Before(since):
		return errors.New("it was there before these steps, and has not been written since; if a file of any age will do, use wait")
	case time.Since(info.ModTime()).Abs() < writingPause: // a file server's clock may be ahead of ours
		return errors.New("it is still being written")
	}
	return nil
}

func (c Content) compare(world proc.Files, path string) error {
	file, info, err := OpenRegular(world, path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	differs := fmt.Errorf("its %d bytes are not that text", info.Size())
	// The longest spelling of a byte is a line end as CRLF in UTF-16, after a byte-order mark.
	longest := int64(4*len(*c.Equals) + 3)
	if info.Size() > longest {
		return differs
	}
	data, err := io.ReadAll(io.LimitReader(file, longest+1))
	if err != nil {
		return err
	}
	found, err := Encoded{}.Charset(data)
	if err != nil {
		return err
	}
	text, err := found.Decode(data)
	if err != nil || strings.ReplaceAll(text, "\r\n", "\n") != strings.ReplaceAll(*c.Equals, "\r\n", "\n") {
		return differs
	}
	return nil
}
