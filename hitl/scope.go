// Package hitl keeps the human in the loop: the scopes that a call may need,
// the grants that a run holds, and the confirmations that wait for an answer.
package hitl

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"reins/control/userpath"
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
	// Read is always narrowed to a file or a folder. So is Files, which allows writing too.
	Read  Scope = "read"
	Files Scope = "files"
	// MCP is always narrowed to a server.
	MCP Scope = "mcp"
	// Safety stands in a Request for a vendor's own safety prompt. It can never be granted.
	Safety Scope = "safety"
	// Step is what a rehearsed script asks for before each action. A grant of it ends the asking.
	Step Scope = "step"
)

// form is one way to write a scope: bare, or narrowed.
type form struct {
	kind Scope
	// detail stands for what follows the colon, in messages. It is empty for a bare scope.
	detail string
	// parse puts a detail into the spelling that is compared. Nil takes it as it is.
	parse func(detail, dir string) (string, error)
	// covers says what a grant allows beside itself. Nil allows nothing more.
	covers func(held, needed Scope) bool
	// onlyAsked marks what can be in a request, but not in --allow.
	onlyAsked bool
	// warning says what a person gives away with the scope.
	warning string
}

const inputWarning = "With a terminal in reach, the mouse and keyboard can do all that you can."

// forms is every scope that there is.
var forms = []form{
	{kind: Screen, warning: "The task sees all that is on the screen."},
	{kind: Input, covers: coversKind, warning: inputWarning},
	{kind: Input, detail: "APP", parse: lowerCase, warning: inputWarning},
	{kind: Launch, warning: "A launched program runs with your full authority."},
	{kind: Clipboard, warning: "The clipboard may hold a password, or anything else that you have copied."},
	{kind: Shell, warning: "A command runs with your full authority."},
	{kind: Net, warning: "The task can send what it has seen to any public website."},
	{kind: Net, detail: "HOST", parse: lowerCase, covers: coversPorts,
		warning: "This address is on your own computer or network, where services often trust whoever reaches them."},
	{kind: Read, detail: "PATH", parse: realPath, covers: coversPath,
		warning: "For the task, this covers reading that file or, if it is a folder, all below it."},
	{kind: Files, detail: "PATH", parse: realPath, covers: coversPath,
		warning: "For the task, this covers reading and writing that file or, if it is a folder, all below it."},
	{kind: MCP, detail: "SERVER", warning: "For the task, this covers all of that server's tools."},
	{kind: Profile, detail: "NAME", parse: validProfile, warning: "The task's applications can use every login that is kept in this profile."},
	{kind: Safety, onlyAsked: true, warning: "The model's maker wants you to check this action first."},
	{kind: Step, onlyAsked: true, warning: "Allow once goes on to the next step. Allow for this task runs the rest without asking."},
}

func lowerCase(detail, _ string) (string, error) { return strings.ToLower(detail), nil }

func realPath(detail, dir string) (string, error) { return userpath.Real(dir, detail), nil }

func validProfile(name, _ string) (string, error) {
	scope, err := ProfileScope(name)
	return scope.Detail(), err
}

func coversKind(held, needed Scope) bool { return needed.Kind() == held }

func coversPorts(held, needed Scope) bool {
	host, _, err := net.SplitHostPort(needed.Detail())
	return needed.Kind() == Net && err == nil && host == held.Detail()
}

func coversPath(held, needed Scope) bool {
	if needed.Kind() != Read && needed.Kind() != held.Kind() {
		return false
	}
	// Within comes first, as it needs no look at the disk.
	return userpath.Within(needed.Detail(), held.Detail()) && ReachOf(held.Detail()).Includes(needed.Detail())
}

// form returns the scope's entry in the table, or the zero form.
func (s Scope) form() form {
	narrowed := s != s.Kind()
	at := slices.IndexFunc(forms, func(f form) bool { return f.kind == s.Kind() && (f.detail != "") == narrowed })
	if at < 0 {
		return form{}
	}
	return forms[at]
}

// ParseScope checks a scope as a person wrote it. A relative path starts at dir.
func ParseScope(text, dir string) (Scope, error) {
	name, detail, narrowed := strings.Cut(strings.TrimSpace(text), ":")
	kind, detail := Scope(strings.ToLower(name)), strings.TrimSpace(detail)
	bare, narrow := kind.form(), kind.Narrowed(detail).form()
	switch {
	case bare.onlyAsked || bare.kind == "" && narrow.kind == "":
		return "", fmt.Errorf("unknown scope %q: use %s", text, grantableForms())
	case !narrowed && bare.kind != "":
		return kind, nil
	case narrow.kind == "":
		return "", fmt.Errorf("scope %q cannot be narrowed to %q: allow %[1]q, or leave it out and be asked", kind, detail)
	case detail == "":
		return "", fmt.Errorf("scope %q needs a name, as in %s", text, kind.Narrowed(narrow.detail))
	case narrow.parse == nil:
		return kind.Narrowed(detail), nil
	}
	detail, err := narrow.parse(detail, dir)
	if err != nil {
		return "", fmt.Errorf("scope %q: %w", text, err)
	}
	return kind.Narrowed(detail), nil
}

func grantableForms() string {
	var names []string
	for _, f := range forms {
		if !f.onlyAsked {
			names = append(names, strings.TrimSuffix(string(f.kind.Narrowed(f.detail)), ":"))
		}
	}
	return strings.Join(names, ", ")
}

// Narrowed returns the scope for one path, application, host or server.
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

// Covers reports whether a grant of s allows what needs the other scope. For a
// path it may look at the disk.
func (s Scope) Covers(needed Scope) bool {
	covers := s.form().covers
	return s == needed || covers != nil && covers(s, needed)
}

// Warning says what a person gives away with the scope.
func (s Scope) Warning() string { return s.form().warning }
