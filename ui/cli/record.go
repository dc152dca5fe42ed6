package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"reins/agent/record"
	"reins/control/userpath"
	"reins/tools/desktops/login"
	"reins/ui/client"
)

// recordingPoll is how soon the command learns that its recording was finished or stopped elsewhere.
const recordingPoll = 100 * time.Millisecond

// Record says how to record, and where to save the script.
type Record struct {
	// Output is a file that does not exist yet.
	Output string
	// Task names the one whose private desktop is recorded, or is "" for the person's own.
	Task   string
	Params []string
	// Yes saves without asking.
	Yes bool
}

// recordCommand is one run of `reins record`.
type recordCommand struct {
	*Terminal
	Record
	client  *client.Client
	choices record.Choices
	// lines is closed at the end of the input, and signals has those that ask the command to end.
	lines   chan string
	signals chan os.Signal
}

// Record records the person's work until they finish, shows it to them, and saves it as a script.
func (t *Terminal) Record(ctx context.Context, how Record) error {
	r := &recordCommand{Terminal: t, Record: how, lines: make(chan string), signals: make(chan os.Signal, 1)}
	if err := r.checkFlags(); err != nil {
		return Usage(err)
	}
	if login.Current().IsPrivate() {
		return errors.New("a recording cannot be started from inside a private desktop: run `reins record --task ID` on your own")
	}
	signal.Notify(r.signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(r.signals)
	var err error
	if r.client, err = client.Ensure(ctx, t.Home); err != nil {
		return err
	}
	// From here on a signal may mean "finish", which takes further requests.
	ctx = context.WithoutCancel(ctx)
	status, discard, err := r.client.Record(ctx, how.Task)
	if err != nil {
		return err
	}
	defer discard()
	r.listen()
	t.printStatus("Recording, for at most %d minutes. To finish, press Enter or Ctrl+C here. The stop chord discards it.", status.LimitS/60)
	status, canAnswer, err := r.awaitFinish(ctx, status.ID)
	if err != nil {
		return err
	}
	if len(status.Steps) == 0 {
		return errors.New(strings.Join(append([]string{"nothing was recorded that a script could repeat"}, status.Warnings...), "; "))
	}
	r.printReview(status)
	if canAnswer && !how.Yes {
		if err := r.confirm(ctx, status); err != nil {
			return err
		}
	}
	return r.save(ctx, status)
}

// checkFlags finds now what would otherwise fail only after all the work.
func (r *recordCommand) checkFlags() error {
	if r.Output == "" {
		return errors.New("name the file to write, as in `reins record -o chore.yaml`")
	}
	r.Output = userpath.Expand(r.Output)
	r.choices = record.Choices{Name: strings.TrimSuffix(filepath.Base(r.Output), filepath.Ext(r.Output)), Params: map[string]string{}}
	for _, param := range r.Params {
		name, value, _ := strings.Cut(param, "=")
		if err := record.CheckParam(name, value); err != nil {
			return fmt.Errorf("--param %s: %w", param, err)
		}
		r.choices.Params[name] = value
	}
	if err := writeNew(r.Output, ""); err != nil {
		return fmt.Errorf("%w: choose another name", err)
	}
	return os.Remove(r.Output)
}

// writeNew never replaces a file: a script that is there may have been edited by hand.
func writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// listen reads the input, unless that is a terminal which has the command in the background: reading would suspend it.
func (r *recordCommand) listen() {
	if isTerminal(r.In) && !r.interactive() {
		close(r.lines)
		return
	}
	if r.interactive() {
		discardInput(r.In)
	}
	go func() {
		defer close(r.lines)
		for lines := bufio.NewScanner(r.In); lines.Scan(); {
			r.lines <- strings.TrimSpace(lines.Text())
		}
	}()
}

func notSaved(why string) error {
	return &Exit{Code: ExitStopped, Err: fmt.Errorf("nothing was saved: %s", why)}
}

// awaitFinish returns the review. canAnswer says that somebody is there to be asked.
func (r *recordCommand) awaitFinish(ctx context.Context, id string) (status record.Status, canAnswer bool, err error) {
	lines, canAnswer := r.lines, r.interactive()
	for finished := false; ; {
		select {
		case _, more := <-lines:
			finished, canAnswer = more, canAnswer || more
			if !more {
				lines = nil // a program that gives no input finishes by a signal
			}
		case received := <-r.signals:
			if received == syscall.SIGHUP || received == syscall.SIGTERM && r.interactive() {
				return status, false, notSaved("the command was ended")
			}
			finished = true
		case <-time.After(recordingPoll):
		}
		if finished {
			_, _ = r.client.FinishRecording(ctx) // the state says what became of it
		}
		status, err = r.client.Recording(ctx)
		switch {
		case err != nil:
			return status, false, err
		case status.ID != id:
			return status, false, notSaved("the recording was discarded")
		case status.State == record.Ended:
			return status, false, notSaved(status.Reason)
		case status.State == record.InReview:
			return status, canAnswer, nil
		}
	}
}

// save gives up a parameter or the file's name rather than the recording, and then fails.
func (r *recordCommand) save(ctx context.Context, status record.Status) error {
	script, problem := r.client.RecordedScript(ctx, r.choices)
	if problem != nil {
		var err error
		r.choices.Params = r.usableParams(ctx)
		if script, err = r.client.RecordedScript(ctx, r.choices); err != nil {
			return err
		}
		problem = fmt.Errorf("the script was saved without a parameter: %s", problem.Error())
	}
	path, extension := r.Output, filepath.Ext(r.Output)
	err := writeNew(path, script)
	for n := 2; errors.Is(err, fs.ErrExist); n++ {
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(r.Output, extension), n, extension)
		err = writeNew(path, script)
	}
	if err != nil {
		fmt.Fprint(r.Out, script)
		return fmt.Errorf("%w: the script went to standard output instead", err)
	}
	if path != r.Output {
		problem = errors.Join(problem, fmt.Errorf("%s has been made meanwhile, and was left alone", r.Output))
	}
	r.printStatus("Saved %s. To repeat it: reins run --script %[1]s", path)
	if strings.Contains(script, "\nsecrets:") {
		r.printStatus("It needs a value for each name under secrets, such as password from the variable REINS_SET_PASSWORD.")
	}
	if r.JSON {
		type saved struct {
			File string `json:"file"`
			record.Status
		}
		return errors.Join(problem, printJSON(r.Terminal, saved{File: path, Status: status}))
	}
	return problem
}
