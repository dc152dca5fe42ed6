package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
)

const awaitPoll = 50 * time.Millisecond

// Content is the condition that a file holds exactly some text, whatever its line ends.
type Content struct {
	File   string  `json:"file,omitempty" jsonschema:"a text file's path; needs equals"`
	Equals *string `json:"equals,omitempty" jsonschema:"all the text that the file must hold"`
}

// IsSet reports whether the condition is given at all.
func (c Content) IsSet() bool { return c.File != "" || c.Equals != nil }

// Check finds what is wrong with the arguments.
func (c Content) Check() error {
	if c.File == "" || c.Equals == nil {
		return errors.New("file and equals go together")
	}
	return Target{Path: c.File}.check()
}

// Describe says what is waited for.
func (c Content) Describe() string {
	return fmt.Sprintf("the file %s to hold %s", tools.Quote(c.File), tools.Quote(*c.Equals))
}

// Scopes asks to read the file.
func (c Content) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	return Target{Path: c.File}.scopes(env, hitl.Read)
}

// Await waits until the condition holds. After limit it fails with how the file stands.
func (c Content) Await(ctx context.Context, env *tools.Env, limit time.Duration) error {
	ctx, clock := control.StartClock(ctx, "wait", limit)
	defer clock.Stop()
	for {
		_, unmet := Target{Path: c.File}.use(env, func(path string) (string, error) { return "", c.compare(path) })
		if unmet == nil {
			return nil
		}
		if err := control.Sleep(ctx, awaitPoll); err != nil {
			return fmt.Errorf("%w; %w", err, unmet)
		}
	}
}

func (c Content) compare(path string) error {
	file, info, err := openRegular(path, os.O_RDONLY)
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
	found, err := Encoded{}.charset(data)
	if err != nil {
		return err
	}
	text, err := found.decode(data)
	if err != nil || strings.ReplaceAll(text, "\r\n", "\n") != strings.ReplaceAll(*c.Equals, "\r\n", "\n") {
		return differs
	}
	return nil
}
