package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/control/proc"
)

// MaxProgramOutput is the most that is taken from a helper program, or out of a document.
const MaxProgramOutput = 32 << 20

// ErrTooMuchOutput refuses text beyond MaxProgramOutput.
var ErrTooMuchOutput = fmt.Errorf("it has more than %d MiB of text", MaxProgramOutput>>20)

// Output runs a helper program, such as a converter, and returns its standard
// output. The end of ctx or of the run kills it and all that it has started.
func (r *RunResources) Output(ctx context.Context, child proc.Child) ([]byte, error) {
	tree, kill, err := r.NewTree(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { go kill() }() // the run's end waits for it
	var output, complaints limitedBuffer
	child.Tree, child.Stdout, child.Stderr = tree, &output, &complaints
	process, err := child.Launch()
	if err != nil {
		return nil, err
	}
	select {
	case <-process.Reaped:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	switch code := <-process.Exited; {
	case output.full:
		return nil, ErrTooMuchOutput
	case code != 0:
		return nil, fmt.Errorf("%s ended with exit code %d: %s", child.Program, code, Shorten(strings.TrimSpace(complaints.text.String()), 300))
	}
	return output.text.Bytes(), nil
}

// limitedBuffer fails a writer that goes past MaxProgramOutput.
type limitedBuffer struct {
	text bytes.Buffer
	full bool
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > MaxProgramOutput {
		b.full = true
		return 0, errors.New("too much output")
	}
	return b.text.Write(data)
}
