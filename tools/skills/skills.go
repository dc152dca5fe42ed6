// Package skills offers the person's written instructions: folders with a
// SKILL.md, which a model sees listed and loads when it needs one.
package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/tools"
)

const (
	mainFile     = "SKILL.md"
	maxFileBytes = 1 << 20
)

func folder(resources *tools.RunResources) string { return filepath.Join(resources.Home, "skills") }

// List returns a line for each skill; "" if there are none.
func List(resources *tools.RunResources) (string, error) {
	entries, err := os.ReadDir(folder(resources))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var lines strings.Builder
	for _, entry := range entries {
		if text, unreadable := load(resources, entry.Name(), mainFile); unreadable == nil {
			fmt.Fprintf(&lines, "- %s: %s\n", entry.Name(), tools.Shorten(describe(text), 300))
		}
	}
	return tools.Cap(lines.String()), err
}

// describe takes the description in the front matter, or else the first line of text.
func describe(text string) string {
	var front struct {
		Description string `yaml:"description"`
	}
	text = strings.TrimSpace(text)
	if rest, has := strings.CutPrefix(text, "---"); has {
		var head string
		head, text, _ = strings.Cut(rest, "\n---")
		// An unquoted colon is common there, and is no YAML.
		if _, line, found := strings.Cut(head, "description:"); yaml.Unmarshal([]byte(head), &front) != nil && found {
			front.Description, _, _ = strings.Cut(line, "\n")
		}
	}
	first, _, _ := strings.Cut(strings.TrimLeft(text, "# \r\n"), "\n")
	return strings.Join(strings.Fields(cmp.Or(front.Description, first)), " ")
}

// load keeps to the skill's own folder, which may itself be a link to elsewhere.
func load(resources *tools.RunResources, name, file string) (string, error) {
	opened, err := os.OpenInRoot(filepath.Join(folder(resources), name), file)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(opened, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("the skill's %s is larger than %d MiB: split it", file, maxFileBytes>>20)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD") + "\n[This file is not UTF-8, so each \uFFFD stands for text that could not be read.]"
	}
	return text, err
}

type skill struct {
	Name   string `json:"name,omitempty" jsonschema:"leave it out to list the skills"`
	File   string `json:"file,omitempty" jsonschema:"another file in the skill's folder, which its text refers to"`
	Offset int    `json:"offset,omitempty" jsonschema:"the byte to begin at, for a long file"`
}

// Tool returns the tool. It needs no consent: the person put each skill there.
func Tool() tools.Tool {
	return tools.Define[skill]("skill", "", "Load the owner's instructions for a kind of task. Do so before you begin such a task.").Looking()
}

func (s skill) Check(tools.View) error {
	if s.Name == "." || s.Name == ".." || strings.ContainsAny(s.Name, `/\`) || s.Offset < 0 {
		return errors.New("name is one folder's name, and offset counts from 0")
	}
	return nil
}

func (s skill) Describe() string {
	if s.Name == "" {
		return "List the skills"
	}
	return "Load the skill " + tools.Quote(filepath.Join(s.Name, s.File))
}

func (s skill) Run(_ context.Context, env *tools.Env) (tools.Result, error) {
	if s.Name == "" {
		list, err := List(env.Resources)
		return tools.Result{Text: cmp.Or(list, "There are no skills.")}, err
	}
	text, err := load(env.Resources, s.Name, cmp.Or(s.File, mainFile))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return tools.Result{}, fmt.Errorf("the skill %q has no %s to read (%w): leave name out to list the skills", s.Name, cmp.Or(s.File, mainFile), failure.Err)
	}
	return tools.Result{Text: tools.Page(text, s.Offset)}, err
}
