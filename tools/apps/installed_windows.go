package apps

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"reins/tools/desktop/win32"
)

// kindsByProgram is for Windows's own applications, as a shortcut does not say what it is.
var kindsByProgram = map[string][]string{
	"notepad": {textEditor}, "explorer": {fileManager}, "msedge": {webBrowser}, "calc": {"calculator"}, "cmd": {terminal},
}

// shells read their arguments as commands.
var shells = []string{"cmd", "powershell", "pwsh", "wsl"}

func installed([]string) []App {
	return slices.Concat(startMenu(), storeApps(), ownPrograms(), appPaths())
}

func startMenu() (all []App) {
	var ids, paths []string
	for _, known := range []*windows.KNOWNFOLDERID{windows.FOLDERID_StartMenu, windows.FOLDERID_CommonStartMenu} {
		folder, err := windows.KnownFolderPath(known, 0)
		if err != nil {
			continue
		}
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error { // a folder that cannot be read is not in the menu
			id := strings.ReplaceAll(strings.TrimPrefix(name, "Programs/"), "/", "-")
			if strings.EqualFold(filepath.Ext(name), ".lnk") && !slices.Contains(ids, id) {
				ids, paths = append(ids, id), append(paths, filepath.Join(folder, name))
			}
			return nil
		})
	}
	for i, shortcut := range win32.ReadShortcuts(paths) {
		// The first word of a command line is split by other rules than the rest.
		words, err := windows.DecomposeCommandLine("program " + shortcut.Arguments)
		if err != nil || !isProgram(shortcut.Target) {
			continue
		}
		app := programApp(ids[i], shortcut.Name, shortcut.Target, words[1:]...)
		app.names, app.Dir = append(app.names, stem(paths[i])), shortcut.Dir
		// Part of a name must never start "Uninstall Editor".
		app.unlisted = stem(shortcut.Target) == "msiexec" || strings.Contains(stem(paths[i])+" "+stem(shortcut.Target), "unins")
		all = append(all, app)
	}
	return all
}

// storeApps have no shortcut and no program that can be started directly.
func storeApps() (all []App) {
	for _, packaged := range win32.PackagedApps() {
		family, _, _ := strings.Cut(packaged.ID, "_")
		all = append(all, App{ID: packaged.ID, Name: packaged.Name, names: []string{packaged.Name}, aliases: []string{family[strings.LastIndex(family, ".")+1:]},
			Command: func(args []string) ([]string, error) {
				if len(args) > 0 {
					return nil, fmt.Errorf("%s is a Store application, which takes no args", packaged.Name)
				}
				return []string{windowsFile("explorer.exe"), `shell:AppsFolder\` + packaged.ID}, nil
			}})
	}
	return all
}

// ownPrograms stand in for the kinds whose entries in the Start menu lead to no program, or are gone in Windows 11.
func ownPrograms() (all []App) {
	for _, path := range []string{"explorer.exe", `System32\notepad.exe`, `System32\calc.exe`} {
		if isProgram(windowsFile(path)) {
			app := programApp(filepath.Base(path), stem(path), windowsFile(path))
			app.names, app.defaultFor = nil, app.kinds
			all = append(all, app)
		}
	}
	return all
}

// appPaths are the names that the Run dialog knows, such as winword.
func appPaths() (all []App) {
	const path = `Software\Microsoft\Windows\CurrentVersion\App Paths`
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		key, err := registry.OpenKey(root, path, registry.READ)
		if err != nil {
			continue
		}
		names, _ := key.ReadSubKeyNames(0) // those that could be read will do
		for _, name := range names {
			program := registeredProgram(key, name)
			if isProgram(program) && !slices.ContainsFunc(all, func(app App) bool { return strings.EqualFold(app.ID, name) }) {
				app := programApp(name, stem(name), program)
				app.unlisted = true
				all = append(all, app)
			}
		}
		_ = key.Close()
	}
	return all
}

// registeredProgram returns "" for a key that names none.
func registeredProgram(appPaths registry.Key, name string) string {
	key, err := registry.OpenKey(appPaths, name, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = key.Close() }()
	value, _, _ := key.GetStringValue("")
	value, _ = registry.ExpandString(value)
	return strings.Trim(value, `"`)
}

func programApp(id, name, program string, own ...string) App {
	app := App{ID: id, Name: name, names: []string{name}, Command: func(args []string) ([]string, error) {
		if len(args) > 0 && slices.Contains(shells, stem(program)) {
			return nil, fmt.Errorf("%s would have a shell read args: use the shell tool instead", name)
		}
		return slices.Concat([]string{program}, own, args), nil
	}}
	// With arguments of its own, a browser's shortcut is some web application, and not the browser.
	if len(own) == 0 {
		app.aliases, app.kinds = []string{stem(program)}, kindsByProgram[stem(program)]
	}
	return app
}

// isProgram is false for a document, and for a batch file, whose arguments cmd.exe would read.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && filepath.IsAbs(path) && strings.EqualFold(filepath.Ext(path), ".exe")
}

func stem(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

func windowsFile(name string) string {
	folder, _ := windows.GetSystemWindowsDirectory() // without it the path is relative, and so no program
	return filepath.Join(folder, name)
}
