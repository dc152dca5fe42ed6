package proc

import (
	"errors"
	"io"
	"os"
)

// Piped is a child that is spoken to over two pipes of its own, beside its standard streams.
type Piped struct {
	io.Reader
	io.Writer
	PID int

	process *Process
	ends    []*os.File
}

// StartPiped starts a browser, which must be in no Tree. The child reads from its descriptor 3 and writes to 4.
// Windows has no such numbers, so there the child gets one more argument, which nameHandles makes.
func (c Child) StartPiped(nameHandles func(in, out uintptr) string) (*Piped, error) {
	childIn, toChild, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	fromChild, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, toChild.Close())
	}
	defer childOut.Close()
	cmd := c.command()
	inheritPipes(cmd, childIn, childOut, nameHandles)
	process, err := startAlone(c.world(), cmd)
	if err != nil {
		return nil, errors.Join(err, toChild.Close(), fromChild.Close())
	}
	return &Piped{Reader: fromChild, Writer: toChild, PID: process.pid, process: process, ends: []*os.File{toChild, fromChild}}, nil
}

// Ended is closed once the child has been reaped.
func (p *Piped) Ended() <-chan struct{} { return p.process.Reaped }

// Kill ends the child and its whole group: a browser writes over its environment, and so loses a tree's mark.
func (p *Piped) Kill() {
	select {
	case <-p.Ended(): // its ID may be another's by now
	default:
		killGroup(p.process)
	}
	for _, end := range p.ends {
		_ = end.Close() // nothing more is wanted from it
	}
}
