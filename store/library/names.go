package library

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	extension = ".yaml"
	// maxFileName leaves room, in the 255 bytes that file systems allow, for the temporary name of a save.
	maxFileName = 220
)

// ErrBadName is a name that no script can have.
var ErrBadName = errors.New("a script cannot have this name")

var (
	// unsafeInFileName finds what some system would refuse, read as a path or a device, or hide; and a % that would be read as an escape.
	unsafeInFileName = regexp.MustCompile(`[/\\:*?"<>|]|^\.|%[[:xdigit:]]{2}|(?i:^(con|prn|aux|nul|com\d|lpt\d) *(\.|$))`)
	escaped          = regexp.MustCompile(`%[[:xdigit:]]{2}`)
)

// fileName returns the file for a name. It is the same on every system, so that a home can move.
func fileName(name string) (string, error) {
	file := unsafeInFileName.ReplaceAllStringFunc(name, func(found string) string {
		return fmt.Sprintf("%%%02X%s", found[0], found[1:])
	}) + extension
	switch {
	case name == "":
		return "", fmt.Errorf("%w: it is empty", ErrBadName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("%w: it must be one line of text", ErrBadName)
	case len(file) > maxFileName:
		return "", fmt.Errorf("%w: it is too long", ErrBadName)
	}
	return file, nil
}

// nameOf undoes fileName. It also names a script that was put into the folder by hand.
func nameOf(file string) (name string, isScript bool) {
	stem, isYAML := strings.CutSuffix(file, extension)
	name = escaped.ReplaceAllStringFunc(stem, func(found string) string {
		char, _ := url.PathUnescape(found) // it is a % and two digits
		return char
	})
	return name, isYAML && !strings.HasPrefix(file, ".")
}
