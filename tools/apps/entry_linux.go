package apps

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// group is one section of a desktop entry or of mimeapps.list, with its values as they are written.
type group map[string]string

// readGroup returns an empty group for a file that cannot be read, as a menu leaves such an entry out.
func readGroup(path, name string) group {
	found := group{}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return found
	}
	content, _ := os.ReadFile(path)
	inside := false
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		key, value, isPair := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			inside = line == "["+name+"]"
		case inside && isPair && !strings.HasPrefix(line, "#"):
			found[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return found
}

var unescaper = strings.NewReplacer(`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)

func (g group) text(key string) string { return unescaper.Replace(g[key]) }

func (g group) list(key string) []string {
	return strings.FieldsFunc(g.text(key), func(r rune) bool { return r == ';' })
}

// localized returns a key's value in the first of the locales that has one.
func (g group) localized(key string, locales []string) string {
	for _, locale := range locales {
		if value := g.text(key + "[" + locale + "]"); value != "" {
			return value
		}
	}
	return g.text(key)
}

// translations returns a key's value in every language.
func (g group) translations(key string) (values []string) {
	for name := range g {
		if strings.HasPrefix(name, key+"[") {
			values = append(values, g.text(name))
		}
	}
	return values
}

// splitExec splits an Exec value into words. Like GLib it also takes single quotes, which real entries use.
func splitExec(line string) (words []string, err error) {
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"`$\\", line[i+1]) >= 0):
			i++
			word = append(word, line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, word = c, append([]byte{}, word...)
		case quote != 0 || c != ' ' && c != '\t' && c != '\n':
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	if quote != 0 || len(words) == 0 {
		return nil, errors.New("the Exec line is empty, or has an unclosed quote")
	}
	return words, nil
}

// execLine is an entry's command, with what its field codes stand for.
type execLine struct {
	words            []string
	name, icon, path string
}

// expand puts args in the place of the field code for files, or at the end if there is none.
func (e execLine) expand(args []string) ([]string, error) {
	command, placed := []string{e.words[0]}, false
	for _, word := range e.words[1:] {
		takesFiles := e.fill(word, "") != e.fill(word, "file")
		switch {
		case word == "%i":
			if e.icon != "" {
				command = append(command, "--icon", e.icon)
			}
		case takesFiles && len(args) > 0:
			// Such a word is a command line for "sh -c" or the like.
			if strings.ContainsAny(word, " \t\n;&|<>()$`") {
				return nil, fmt.Errorf("%s would have a shell read args, in %q: launch its program by name instead", e.name, word)
			}
			for _, arg := range args {
				command = append(command, e.fill(word, arg))
			}
			placed = true
		case word == "" || e.fill(word, "") != "":
			command = append(command, e.fill(word, ""))
		}
	}
	if placed {
		return command, nil
	}
	return slices.Concat(command, args), nil
}

// fill replaces the field codes in one word. The deprecated ones stand for nothing.
func (e execLine) fill(word, file string) string {
	return strings.NewReplacer("%%", "%", "%f", file, "%F", file, "%u", file, "%U", file, "%c", e.name, "%k", e.path,
		"%i", "", "%d", "", "%D", "", "%n", "", "%N", "", "%v", "", "%m", "").Replace(word)
}
