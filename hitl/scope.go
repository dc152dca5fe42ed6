// Package hitl keeps the human in the loop: the scopes that a call may need,
// the grants that a run holds, and the confirmations that wait for an answer.
package hitl

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// Scope names a kind of action that a person can allow. After a colon it may be narrowed.
type Scope string

// The scopes.
const (
	Screen Scope = "screen"
	// Input may be narrowed to one application.
	Input     Scope = "input"
	Clipboard Scope = "clipboard"
	Launch    Scope = "launch"
	Shell     Scope = "shell"
	// Net is the public web. Narrowed to HOST or HOST:PORT, it is that one private address instead.
	Net Scope = "net"
	// Files is always narrowed to a folder, and MCP to a server.
	Files Scope = "files"
	MCP   Scope = "mcp"
	// Safety stands in a Request for a vendor's own safety prompt. It can never be granted.
	Safety Scope = "safety"
	// Step is what a rehearsed script asks for before each action. A grant of it ends the asking.
	Step Scope = "step"
)

// ParseScope checks a scope as a person wrote it. A relative folder starts at dir.
func ParseScope(text, dir string) (Scope, error) {
	name, detail, narrowed := strings.Cut(strings.TrimSpace(text), ":")
	switch kind := Scope(strings.ToLower(name)); {
	case kind == Files && detail != "":
		return Files.Narrowed(RealPath(dir, detail)), nil
	case (kind == Net || kind == Input) && strings.TrimSpace(detail) != "":
		return kind.Narrowed(strings.ToLower(strings.TrimSpace(detail))), nil
	case kind == MCP && detail != "":
		return MCP.Narrowed(detail), nil
	case kind == Files || kind == MCP:
		return "", fmt.Errorf("scope %q needs a name, as in files:~/Documents or mcp:github", text)
	case kind != Screen && kind != Input && kind != Launch && kind != Shell && kind != Net && kind != Clipboard:
		return "", fmt.Errorf("unknown scope %q: use input, input:APP, launch, clipboard, shell, net, files:FOLDER or mcp:SERVER", text)
	case narrowed:
		return "", fmt.Errorf("scope %q cannot be narrowed to %q: allow %[1]q, or leave it out and be asked", kind, detail)
	default:
		return kind, nil
	}
}

// Narrowed returns the scope for one folder, application, host or server.
func (s Scope) Narrowed(detail string) Scope { return s + ":" + Scope(detail) }

// Kind is the scope without its detail.
func (s Scope) Kind() Scope {
	kind, _, _ := strings.Cut(string(s), ":")
	return Scope(kind)
}

// Detail is what the scope is narrowed to, or "".
func (s Scope) Detail() string {
	_, detail, _ := strings.Cut(string(s), ":")
	return detail
}

// Covers reports whether a grant of s allows what needs the other scope.
func (s Scope) Covers(needed Scope) bool {
	switch {
	case s == needed, s == Input && needed.Kind() == Input:
		return true
	case s.Kind() != needed.Kind() || s.Detail() == "":
		return false
	case s.Kind() == Files:
		return Within(needed.Detail(), s.Detail())
	}
	host, _, err := net.SplitHostPort(needed.Detail())
	return s.Kind() == Net && err == nil && host == s.Detail()
}

// Warning says what a person gives away with the scope.
func (s Scope) Warning() string {
	if s.Kind() == Net && s != Net {
		return "This address is on your own computer or network, where services often trust whoever reaches them."
	}
	return map[Scope]string{
		Screen:    "The task sees all that is on the screen.",
		Input:     "With a terminal in reach, the mouse and keyboard can do all that you can.",
		Clipboard: "The clipboard may hold a password, or anything else that you have copied.",
		Step:      "Allow once goes on to the next step. Allow for this task runs the rest without asking.",
		Launch:    "A launched program runs with your full authority.",
		Shell:     "A command runs with your full authority.",
		Net:       "The task can send what it has seen to any public website.",
		Files:     "For the task, this covers reading and writing all in that folder and below it.",
		MCP:       "For the task, this covers all of that server's tools.",
		Safety:    "The model's maker wants you to check this action first.",
	}[s.Kind()]
}

// Within reports whether a clean, full path is a folder or lies below it.
func Within(path, folder string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

// RealPath makes a path full, from dir or from ~, and follows the links in as much of it as exists.
func RealPath(dir, path string) string {
	home, _ := os.UserHomeDir()
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(dir, home, "/"), path)
	}
	rest := ""
	for path = filepath.Clean(path); ; path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
			return filepath.Join(resolved, rest)
		}
	}
}
