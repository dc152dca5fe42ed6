package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"reins/control/proc"
)

// Start has init start the command, in a session of its own.
func (s *Sandbox) Start(cmd *exec.Cmd) (proc.Running, error) {
	streams, err := connectStreams(cmd)
	defer closeAll(streams.opened)
	if err != nil {
		return nil, err
	}
	got, err := s.ask(request{Op: opStart, Args: cmd.Args, Env: cmd.Environ(), Dir: cmd.Dir}, append(streams.files, cmd.ExtraFiles...)...)
	if err != nil {
		return nil, err
	}
	started := &running{answer: got, copies: streams.copies}
	if len(got.files) == 1 {
		started.pid = pidOf(got.files[0])
	}
	return started, nil
}

type running struct {
	answer answer
	pid    int
	copies []<-chan struct{}
}

func (r *running) PID() int { return r.pid }

func (r *running) Wait() (int, error) {
	defer r.answer.close()
	var end reply
	err := r.answer.channel.decoder.Decode(&end)
	for _, copied := range r.copies {
		<-copied
	}
	switch {
	case err != nil:
		return -1, errEnded
	case end.Code != 0:
		return end.Code, fmt.Errorf("exit status %d", end.Code)
	}
	return 0, nil
}

// streams are a command's standard input, output and error as files, which is what os/exec makes of them too.
type streams struct {
	files []*os.File
	// opened are those that were made for the command. Closing them also ends the copies of one that has not started.
	opened []*os.File
	// copies are closed at the end of each output that is not a file.
	copies []<-chan struct{}
}

func connectStreams(cmd *exec.Cmd) (*streams, error) {
	all := &streams{}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return all, err
	}
	all.opened = append(all.opened, null)
	return all, errors.Join(all.addInput(cmd.Stdin, null), all.addOutput(cmd.Stdout, null), all.addOutput(cmd.Stderr, null))
}

func (s *streams) addInput(from io.Reader, null *os.File) error {
	if from == nil {
		from = null
	}
	if file, isFile := from.(*os.File); isFile {
		s.files = append(s.files, file)
		return nil
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	s.files, s.opened = append(s.files, theirs), append(s.opened, theirs)
	go func() {
		defer ours.Close()
		_, _ = io.Copy(ours, from) // a program need not read all of it
	}()
	return nil
}

func (s *streams) addOutput(to io.Writer, null *os.File) error {
	if to == nil {
		to = null
	}
	if file, isFile := to.(*os.File); isFile {
		s.files = append(s.files, file)
		return nil
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	copied := make(chan struct{})
	s.files, s.opened, s.copies = append(s.files, theirs), append(s.opened, theirs), append(s.copies, copied)
	go func() {
		defer close(copied)
		defer ours.Close()
		_, _ = io.Copy(to, ours) // a writer that fails has noted why
	}()
	return nil
}
