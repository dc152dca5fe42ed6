package shell

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"reins/tools"
)

// valueWait is how long standard output may stay open after the command has ended, if its value is wanted.
const valueWait = 2 * time.Second

func (shell) HasValue() bool { return true }

// standardOutput is a pipe for that stream alone. It is used only where a script keeps the
// value, since with two pipes the order of what a command writes to each is lost.
type standardOutput struct {
	writeEnd *os.File
	text     chan string // gets its text once the stream has ended
}

// newStandardOutput also copies the stream to shown.
func newStandardOutput(shown io.Writer) (*standardOutput, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &standardOutput{writeEnd: writeEnd, text: make(chan string, 1)}
	go func() {
		defer readEnd.Close()
		stream := io.TeeReader(readEnd, shown)
		// More than a value and its line break is known to be too long.
		start, _ := io.ReadAll(io.LimitReader(stream, int64(tools.MaxText+len("\r\n")+1)))
		_, _ = io.Copy(io.Discard, stream) // a pipe ends
		s.text <- string(start)
	}()
	return s, nil
}

// value returns the stream without its last line break, once the command has ended.
func (s *standardOutput) value(ctx context.Context) *tools.Value {
	_ = s.writeEnd.Close() // the command has its own copy
	select {
	case text := <-s.text:
		if line, ended := strings.CutSuffix(text, "\n"); ended {
			text = strings.TrimSuffix(line, "\r")
		}
		return tools.ValueOf(text)
	case <-time.After(valueWait):
	case <-ctx.Done():
	}
	return &tools.Value{Flaw: "a program that the command left in the background may still write to it: send that program's output elsewhere"}
}
