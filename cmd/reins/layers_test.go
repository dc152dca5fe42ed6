package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// mayImport lists, for each part, the other parts that it may use.
var mayImport = map[string][]string{
	"control":       {},
	"store":         {},
	"tools/desktop": {},
	"hitl":          {"control"},
	"tools":         {"control", "hitl", "tools/desktop"},
	"agent":         {"control", "hitl", "store", "tools", "tools/desktop"},
	"ui":            {"agent", "control", "hitl", "store", "tools", "tools/desktop"},
}

// everyonesPackage may be used by any part, so that a path means the same everywhere.
const everyonesPackage = "reins/control/userpath"

// vendorSDKs are the modules through which reins talks to models.
var vendorSDKs = []string{"github.com/anthropics/anthropic-sdk-go", "github.com/openai/openai-go", "github.com/ollama/ollama", "google.golang.org/genai"}

// processStarters are the names, by package, with which a process can be started.
var processStarters = map[string][]string{
	"os/exec":                  {"Command", "CommandContext", "Cmd"},
	"os":                       {"StartProcess"},
	"syscall":                  {"Exec", "ForkExec", "StartProcess", "CreateProcess"},
	"golang.org/x/sys/unix":    {"Exec"},
	"golang.org/x/sys/windows": {"CreateProcess", "ShellExecute"},
}

// goPackage is what `go list` says of one of our packages. Imports are direct; Deps include the indirect ones.
type goPackage struct {
	ImportPath, Dir        string
	GoFiles, Imports, Deps []string
}

// packages are ours, by import path, as they are built for one system.
type packages map[string]goPackage

func listPackages(t *testing.T, system string) packages {
	t.Helper()
	// -e lets the listing go on past the end-to-end rig, which builds only on Linux.
	list := exec.CommandContext(t.Context(), "go", "list", "-e", "-json=ImportPath,Dir,GoFiles,Imports,Deps", "reins/...")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), t.Output()
	listing, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	all := packages{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		all[p.ImportPath] = p
	}
	return all
}

// get fails if there is no such package, so that a rename cannot leave a rule with nothing to check.
func (all packages) get(t *testing.T, importPath string) goPackage {
	t.Helper()
	p, found := all[importPath]
	if !found {
		t.Fatalf("there is no package %s", importPath)
	}
	return p
}

func isWithin(importPath, root string) bool { return strings.HasPrefix(importPath+"/", root+"/") }

func partOf(importPath string) string {
	if isWithin(importPath, "reins/tools/desktop") {
		return "tools/desktop"
	}
	return strings.Split(importPath, "/")[1]
}

func TestLayers(t *testing.T) {
	for _, system := range []string{"linux", "windows", "darwin"} {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			all := listPackages(t, system)
			t.Run("each part imports only what is below it", all.checkParts)
			t.Run("the agent and the client need no vendor's SDK", all.checkSDKs)
			t.Run("the agent needs no tool family", all.checkToolFamilies)
			t.Run("only proc starts processes", all.checkProcessStarts)
		})
	}
}

func (all packages) checkParts(t *testing.T) {
	for part := range mayImport {
		if part != "ui" { // it is only a folder
			all.get(t, "reins/"+part)
		}
	}
	for _, p := range all {
		part := partOf(p.ImportPath)
		for _, imported := range p.Imports {
			if part == "cmd" || !isWithin(imported, "reins") || imported == everyonesPackage {
				continue
			}
			if used := partOf(imported); used != part && !slices.Contains(mayImport[part], used) {
				t.Errorf("%s imports %s", p.ImportPath, imported)
			}
		}
	}
}

func (all packages) checkSDKs(t *testing.T) {
	for _, sdk := range vendorSDKs {
		inSDK := func(importPath string) bool { return isWithin(importPath, sdk) }
		if !slices.ContainsFunc(all.get(t, "reins/cmd/reins").Deps, inSDK) {
			t.Errorf("reins no longer uses %s: update vendorSDKs", sdk)
		}
		for _, name := range []string{"reins/agent", "reins/agent/loop", "reins/ui/client"} {
			if slices.ContainsFunc(all.get(t, name).Deps, inSDK) {
				t.Errorf("%s depends on %s", name, sdk)
			}
		}
	}
}

// checkToolFamilies takes the families from the package that lists them.
func (all packages) checkToolFamilies(t *testing.T) {
	families := slices.DeleteFunc(slices.Clone(all.get(t, "reins/tools/builtin").Imports), func(imported string) bool {
		return !strings.HasPrefix(imported, "reins/tools/")
	})
	if len(families) == 0 {
		t.Fatal("found no tool family")
	}
	for _, name := range []string{"reins/agent", "reins/agent/loop"} {
		for _, family := range families {
			if slices.Contains(all.get(t, name).Deps, family) {
				t.Errorf("%s depends on %s", name, family)
			}
		}
	}
}

// checkProcessStarts looks at every package of ours that is linked into the binary.
func (all packages) checkProcessStarts(t *testing.T) {
	const binary, proc = "reins/cmd/reins", "reins/control/proc"
	if len(processStartsIn(t, all.get(t, proc))) == 0 {
		t.Errorf("the check finds nothing even in %s", proc)
	}
	for _, name := range append([]string{binary}, all.get(t, binary).Deps...) {
		if isWithin(name, proc) || !isWithin(name, "reins") {
			continue
		}
		for _, place := range processStartsIn(t, all.get(t, name)) {
			t.Errorf("%s: start processes with proc.Child or proc.Output", place)
		}
	}
}

func processStartsIn(t *testing.T, p goPackage) (places []token.Position) {
	positions := token.NewFileSet()
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		starters := map[string][]string{} // by the name that this file gives the package
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			local := path.Base(imported)
			if spec.Name != nil {
				local = spec.Name.Name
			}
			starters[local] = processStarters[imported]
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if qualifier, ok := selector.X.(*ast.Ident); ok && slices.Contains(starters[qualifier.Name], selector.Sel.Name) {
					places = append(places, positions.Position(selector.Pos()))
				}
			}
		}
	}
	return places
}
