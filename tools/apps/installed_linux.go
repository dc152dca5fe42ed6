package apps

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// kindsByCategory names the menu's categories that say what an application is. The others, such as Office, only group them.
var kindsByCategory = map[string]string{
	"FileManager": fileManager, "WebBrowser": webBrowser, "TextEditor": textEditor, "TerminalEmulator": terminal,
	"Calculator": "calculator", "Spreadsheet": "spreadsheet", "WordProcessor": "word processor", "Email": "email",
}

// typesByKind gives the MIME type whose default application is the person's choice for a kind.
var typesByKind = map[string]string{fileManager: "inode/directory", webBrowser: "x-scheme-handler/http", textEditor: "text/plain", "email": "x-scheme-handler/mailto"}

// terminals are tried in order. Each takes the words that follow as a command, which no shell reads.
var terminals = [][]string{
	{"xdg-terminal-exec"}, {"ptyxis", "--"}, {"gnome-terminal", "--"}, {"konsole", "-e"}, {"xfce4-terminal", "-x"}, {"mate-terminal", "-x"},
	{"alacritty", "-e"}, {"kitty"}, {"x-terminal-emulator", "-e"}, {"xterm", "-e"}, {"foot"},
}

// session is the environment that an application would start in.
type session map[string]string

// installed reads the desktop entries, as freedesktop.org specifies them.
func installed(environ []string) (all []App) {
	s := session{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		s[name] = value
	}
	seen := map[string]bool{}
	for _, folder := range s.entryFolders() {
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error { // most of the folders do not exist
			id := strings.ReplaceAll(name, "/", "-")
			if !strings.HasSuffix(id, ".desktop") || seen[id] {
				return nil
			}
			seen[id] = true // even if it is unusable: that is how a person hides one of the system's
			if app, usable := s.readApp(id, filepath.Join(folder, name)); usable {
				all = append(all, app)
			}
			return nil
		})
	}
	s.markDefaults(all)
	return all
}

// entryFolders lists them by precedence. It adds those of Flatpak and Snap, which only a login shell puts into XDG_DATA_DIRS.
func (s session) entryFolders() (folders []string) {
	home := cmp.Or(s["XDG_DATA_HOME"], filepath.Join(s["HOME"], ".local/share"))
	system := filepath.SplitList(cmp.Or(s["XDG_DATA_DIRS"], "/usr/local/share:/usr/share"))
	exports := []string{filepath.Join(home, "flatpak/exports/share"), "/var/lib/flatpak/exports/share", "/var/lib/snapd/desktop"}
	for _, base := range slices.Concat([]string{home}, system, exports) {
		if filepath.IsAbs(base) {
			folders = append(folders, filepath.Join(base, "applications"))
		}
	}
	return folders
}

// readApp goes by Exec even for an entry that is DBusActivatable, so that the program is reins's own child, in the environment that it is given.
func (s session) readApp(id, path string) (app App, usable bool) {
	entry := readGroup(path, "Desktop Entry")
	words, err := splitExec(entry.text("Exec"))
	if err != nil || entry["Type"] != "Application" || entry["Hidden"] == "true" {
		return app, false
	}
	program := findProgram(words[0])
	if program == "" || entry["TryExec"] != "" && findProgram(entry.text("TryExec")) == "" {
		return app, false
	}
	words[0] = program
	name, base := entry.localized("Name", s.locales()), strings.TrimSuffix(id, ".desktop")
	app = App{
		ID: id, Name: name, Dir: entry.text("Path"),
		names:      []string{name, entry.text("Name")},
		aliases:    slices.Concat(entry.translations("Name"), entry.translations("GenericName"), []string{base, base[strings.LastIndex(base, ".")+1:]}),
		kinds:      []string{entry.localized("GenericName", s.locales()), entry.text("GenericName")},
		keywords:   entry.list("Keywords"),
		unlisted:   entry["NoDisplay"] == "true" || !s.shows(entry),
		inTerminal: entry["Terminal"] == "true",
		isSettings: slices.Contains(entry.list("Categories"), "Settings"),
	}
	for _, category := range entry.list("Categories") {
		if kind, known := kindsByCategory[category]; known {
			app.kinds = append(app.kinds, kind)
		}
	}
	line := execLine{words: words, name: name, icon: entry.text("Icon"), path: path}
	app.Command = line.expand
	if app.inTerminal {
		app.Command = line.expandInTerminal
	}
	return app, true
}

// findProgram returns a program's full path, or "".
func findProgram(name string) string {
	path, err := exec.LookPath(name)
	if err != nil || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

func (e execLine) expandInTerminal(args []string) ([]string, error) {
	command, err := e.expand(args)
	if err != nil {
		return nil, err
	}
	for _, words := range terminals {
		if program := findProgram(words[0]); program != "" {
			return slices.Concat([]string{program}, words[1:], command), nil
		}
	}
	return nil, fmt.Errorf("%s runs in a terminal, and none is installed: install one, such as xterm", e.name)
}

func (s session) desktops() []string { return filepath.SplitList(s["XDG_CURRENT_DESKTOP"]) }

func (s session) shows(entry group) bool {
	for _, desktop := range s.desktops() {
		if slices.Contains(entry.list("OnlyShowIn"), desktop) {
			return true
		}
		if slices.Contains(entry.list("NotShowIn"), desktop) {
			return false
		}
	}
	return entry["OnlyShowIn"] == ""
}

// localeParts matches language_COUNTRY.ENCODING@MODIFIER.
var localeParts = regexp.MustCompile(`^([^_.@]*)([^.@]*)[^@]*(.*)`)

// locales lists the suffixes of the keys in the person's language, the best first.
func (s session) locales() (suffixes []string) {
	for _, locale := range append(filepath.SplitList(s["LANGUAGE"]), cmp.Or(s["LC_ALL"], s["LC_MESSAGES"], s["LANG"])) {
		parts := localeParts.FindStringSubmatch(locale)
		language, country, modifier := parts[1], parts[2], parts[3]
		suffixes = append(suffixes, language+country+modifier, language+country, language+modifier, language)
	}
	return suffixes
}

// markDefaults marks, for each kind, the first installed application that a mimeapps.list names.
func (s session) markDefaults(all []App) {
	config := cmp.Or(s["XDG_CONFIG_HOME"], filepath.Join(s["HOME"], ".config"))
	var lists []group
	for _, folder := range slices.Concat([]string{config}, filepath.SplitList(cmp.Or(s["XDG_CONFIG_DIRS"], "/etc/xdg")), s.entryFolders()) {
		for _, desktop := range s.desktops() {
			lists = append(lists, readGroup(filepath.Join(folder, strings.ToLower(desktop)+"-mimeapps.list"), "Default Applications"))
		}
		// Ubuntu ships its choices under the older name.
		for _, name := range []string{"mimeapps.list", "defaults.list"} {
			lists = append(lists, readGroup(filepath.Join(folder, name), "Default Applications"))
		}
	}
	for kind, mimeType := range typesByKind {
		var ids []string
		for _, defaults := range lists {
			ids = append(ids, defaults.list(mimeType)...)
		}
		for _, id := range ids {
			if at := slices.IndexFunc(all, func(app App) bool { return app.ID == id }); at >= 0 {
				all[at].defaultFor = append(all[at].defaultFor, kind)
				break
			}
		}
	}
}
