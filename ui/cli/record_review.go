package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"reins/agent/record"
)

const reviewHelp = `  y             save it
  n             discard it
  param N NAME  make text N a parameter (a part: param NAME=VALUE)
  secret N      make text N a secret
  plain N       write text N into the script, as it is no password
  show          print the script`

func (r *recordCommand) printReview(status record.Status) {
	r.printStatus("\nRecorded %s:", count(len(status.Steps), "step"))
	for i, step := range status.Steps {
		r.printStatus("%4d  %s", i+1, step)
	}
	if len(status.Typed) > 0 {
		r.printStatus("All that you typed:")
	}
	for _, typed := range status.Typed {
		text := strconv.Quote(typed.Text)
		if typed.Secret {
			text = "a password, which becomes a secret"
		} else if typed.Unsure {
			text = fmt.Sprintf("%s that reins did not see on the screen, which become a secret unless a parameter names them", count(typed.Length, "character"))
		}
		r.printStatus("%4d  %s, into %s", typed.N, text, typed.Where)
	}
	for _, warning := range status.Warnings {
		r.printStatus("Warning: %s.", warning)
	}
}

// confirm returns nil once the person has said to save.
func (r *recordCommand) confirm(ctx context.Context, status record.Status) error {
	if r.interactive() {
		r.dropTypedAhead()
	}
	r.printStatus("%s", reviewHelp)
	if _, err := r.client.RecordedScript(ctx, r.choices); err != nil {
		r.printStatus("Warning: %v.", err)
		r.choices.Params = r.usableParams(ctx)
	}
	for {
		fmt.Fprintf(r.Err, "Save as %s? [Y/n] ", r.Output)
		select {
		case <-r.signals:
			fmt.Fprintln(r.Err)
			return notSaved("the review was interrupted")
		case line, more := <-r.lines:
			switch answer := strings.ToLower(line); {
			case !more && r.interactive(), answer == "n", answer == "no":
				return notSaved("you discarded the recording")
			case answer == "", answer == "y", answer == "yes":
				return nil
			}
			if err := r.choose(ctx, status, line); err != nil {
				r.printStatus("%v.", err)
			}
		}
	}
}

// dropTypedAhead keeps a second Enter or Ctrl+C, pressed before the review could be read, from answering it.
func (r *recordCommand) dropTypedAhead() {
	discardInput(r.In)
	for {
		select {
		case <-r.signals:
		case _, more := <-r.lines:
			if !more {
				return
			}
		default:
			return
		}
	}
}

func (r *recordCommand) usableParams(ctx context.Context) map[string]string {
	usable := map[string]string{}
	for name, value := range r.choices.Params {
		if _, err := r.client.RecordedScript(ctx, record.Choices{Params: map[string]string{name: value}}); err == nil {
			usable[name] = value
		}
	}
	return usable
}

// choose takes one of the review's commands, if a script can be written with it.
func (r *recordCommand) choose(ctx context.Context, status record.Status, line string) error {
	verb, rest, _ := strings.Cut(line, " ")
	number, name, _ := strings.Cut(strings.TrimSpace(rest), " ")
	n, _ := strconv.Atoi(number)
	isText := n >= 1 && n <= len(status.Typed)
	isN := func(other int) bool { return other == n }
	next := r.choices
	next.Params = maps.Clone(next.Params)
	switch {
	case verb == "show":
	case verb == "param" && isText && status.Typed[n-1].Text == "":
		return fmt.Errorf("text %d is hidden: if it is no password, give it as param NAME=VALUE", n)
	case verb == "param" && isText:
		next.Params[strings.TrimSpace(name)] = status.Typed[n-1].Text
	case verb == "param" && strings.Contains(rest, "="):
		name, value, _ := strings.Cut(rest, "=")
		next.Params[strings.TrimSpace(name)] = value
	case verb == "secret" && isText:
		next.Secrets, next.Plain = append(slices.Clone(next.Secrets), n), slices.DeleteFunc(slices.Clone(next.Plain), isN)
	case verb == "plain" && isText:
		next.Plain, next.Secrets = append(slices.Clone(next.Plain), n), slices.DeleteFunc(slices.Clone(next.Secrets), isN)
	default:
		return errors.New("answer with one of these, where N is the number of a text:\n" + reviewHelp)
	}
	script, err := r.client.RecordedScript(ctx, next)
	if err != nil {
		return err
	}
	r.choices = next
	// The person must see an unsure text before it is saved.
	if verb == "show" || verb == "plain" {
		steps, _, _ := strings.Cut(script, "\nimages:")
		r.printStatus("%s", steps)
	}
	return nil
}
