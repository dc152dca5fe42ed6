package settings

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reins/store/config"
	"reins/ui/wire"
)

// hidden stands for what could be a secret.
const hidden = "…"

// versionSeed keeps a version from confirming a guess at an entry's secret.
var versionSeed = maphash.MakeSeed()

func versionOf[Entry config.Model | config.MCPServer](entry Entry) string {
	data, _ := json.Marshal(entry) // it is only text and numbers
	return strconv.FormatUint(maphash.Bytes(versionSeed, data), 36)
}

// usualPath matches a path that holds no key, as some services' paths do.
var usualPath = regexp.MustCompile(`^(/(api|openai|mcp|sse|v\d+))*/?$`)

func addressSummary(text string) string {
	address, err := url.Parse(text)
	if err != nil || text == "" {
		return ""
	}
	if address.User == nil && address.RawQuery == "" && address.Fragment == "" && usualPath.MatchString(address.Path) {
		return text
	}
	return address.Scheme + "://" + address.Host + "/" + hidden
}

var (
	bareFlag      = regexp.MustCompile(`^(-[a-zA-Z]|--[a-z-]+)$`)
	pathOrPackage = regexp.MustCompile(`^(/|~/|\./|@)[\pL\d ._/@-]*$`)
)

// commandSummary shows only flags, paths and packages, and not as a flag's value: any other argument could be a key.
func commandSummary(server config.MCPServer) string {
	program, more, _ := strings.Cut(server.Command, " ")
	words := []string{program}
	if more != "" {
		words = append(words, hidden)
	}
	for i, arg := range server.Args {
		isFlagsValue := i > 0 && strings.HasPrefix(server.Args[i-1], "-") && server.Args[i-1] != "-y"
		if !bareFlag.MatchString(arg) && (isFlagsValue || !pathOrPackage.MatchString(arg)) {
			arg = hidden
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// modelsOf lists the models that have a server of their own.
func modelsOf(file config.Config) []wire.Server {
	list := []wire.Server{}
	for _, name := range slices.Sorted(maps.Keys(file.Models)) {
		if model := file.Models[name]; model.URL != "" {
			list = append(list, wire.Server{Name: name, Version: versionOf(model), Summary: addressSummary(model.URL)})
		}
	}
	return list
}

func mcpServersOf(file config.Config) []wire.Server {
	list := []wire.Server{}
	for _, name := range slices.Sorted(maps.Keys(file.MCPServers)) {
		server := file.MCPServers[name]
		summary, variables := commandSummary(server), server.Env
		if server.URL != "" {
			summary, variables = addressSummary(server.URL), server.Headers
		}
		list = append(list, wire.Server{Name: name, Version: versionOf(server), Summary: summary, Variables: slices.Sorted(maps.Keys(variables)), Disabled: server.Off()})
	}
	return list
}

// checkVersion refuses a change that was made with another state of the entry in view.
func checkVersion(listed []wire.Server, change wire.ServerChange) error {
	var version string
	for _, server := range listed {
		if strings.EqualFold(server.Name, change.Name) {
			version = server.Version
		}
	}
	switch {
	case change.Name == "" || change.Name != strings.TrimSpace(change.Name):
		return invalid("give it a name, with no space at either end")
	case version == change.Version:
		return nil
	case change.Version == "":
		return notNow("there is a %s already: change that one, or choose another name", change.Name)
	}
	return notNow("%s %w", change.Name, config.ErrChanged)
}

func changeModel(edit *config.Edit, change wire.ServerChange) error {
	if err := checkVersion(modelsOf(edit.Before), change); err != nil {
		return err
	}
	switch {
	case change.Remove:
		edit.Remove([]string{"models", change.Name})
		return nil
	case change.URL == "":
		return invalid("give the server's address")
	}
	edit.Set([]string{"models", change.Name, "url"}, change.URL)
	return checkModelName(change.Name)
}

func changeMCPServer(edit *config.Edit, change wire.ServerChange) error {
	if err := checkVersion(mcpServersOf(edit.Before), change); err != nil {
		return err
	}
	at := func(names ...string) []string { return append([]string{"mcpServers", change.Name}, names...) }
	if change.Remove {
		edit.Remove(at())
		return nil
	}
	hadURL := edit.Before.MCPServers[change.Name].URL != ""
	hasURL := change.URL != "" || hadURL && change.Command == ""
	switch {
	case change.Version == "" && change.URL == "" && change.Command == "":
		return invalid("give the server's command or its address")
	case change.Version != "" && hasURL != hadURL:
		return invalid("a server cannot change between a command and an address: remove it, and add it again")
	case hasURL && (change.Cwd != "" || len(change.Args) > 0):
		return invalid("a server at an address takes no arguments and no folder")
	}
	for _, field := range [][2]string{{"command", change.Command}, {"url", change.URL}, {"cwd", change.Cwd}} {
		if field[1] != "" {
			edit.Set(at(field[0]), field[1])
		}
	}
	if len(change.Args) > 0 {
		edit.SetList(at("args"), change.Args)
	}
	if change.Disabled != nil {
		edit.Set(at("disabled"), strconv.FormatBool(*change.Disabled))
	}
	if hasURL {
		return setVariables(edit, at("headers"), change.Variables)
	}
	return setVariables(edit, at("env"), change.Variables)
}

var variableName = regexp.MustCompile(`^[\w.-]+$`)

func setVariables(edit *config.Edit, under []string, variables map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		path := slices.Concat(under, []string{name})
		switch {
		case !variableName.MatchString(name):
			return invalid("the name of a variable or a header has only letters, digits, dots, dashes and underscores")
		case variables[name] == "":
			edit.Remove(path)
		default:
			edit.Set(path, variables[name])
		}
	}
	return nil
}
