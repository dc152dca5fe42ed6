package scripts

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"reins/agent/planner/script"
	"reins/store/config/yamldoc"
	"reins/tools"
	"reins/ui/wire"
)

// Import returns a draft as text that holds the images which came with it.
func Import(draft wire.ScriptDraft, registry tools.Registry) (wire.CheckedScript, error) {
	text := []byte(draft.Text)
	if draft.File != nil {
		var err error
		if text, err = yamldoc.UTF8(draft.File); err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return wire.CheckedScript{}, errors.New("the file is not UTF-8 text: choose a script in YAML or JSON, saved as UTF-8")
		}
	}
	_, check := Check(text, registry)
	images, err := pickImages(check.MissingImages, draft.Images)
	if err == nil && len(images) > 0 {
		text, err = withImages(text, images, registry)
		_, check = Check(text, registry)
	}
	return wire.CheckedScript{Text: string(text), Check: check}, err
}

// pickImages finds each wanted image by its file's name, as a browser tells no folder.
func pickImages(wanted []string, files map[string][]byte) (map[string][]byte, error) {
	images, pickedFor := map[string][]byte{}, map[string]string{}
	for _, name := range wanted {
		file := path.Base(strings.ReplaceAll(name, `\`, "/"))
		if files[file] == nil {
			continue
		}
		if other, twice := pickedFor[file]; twice && path.Clean(other) != path.Clean(name) {
			return nil, fmt.Errorf("%s could be %s or %s: give the two pictures different names", file, other, name)
		}
		images[name], pickedFor[file] = files[file], name
	}
	return images, nil
}

// withImages adds images to a script's text, and leaves the rest as it was written where the layout allows.
func withImages(text []byte, images map[string][]byte, registry tools.Registry) ([]byte, error) {
	want, err := script.Parse(text, registry)
	if err != nil {
		return text, err
	}
	hasSameMeaning := func(changed []byte) bool {
		got, err := script.Parse(changed, registry)
		return err == nil && sameSteps(got, want) && reflect.DeepEqual(got.Params, want.Params) && len(got.Images) == len(want.Images)+len(images)
	}
	entries := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(images)) {
		entries.Content = append(entries.Content, textNode(name), textNode(base64.StdEncoding.EncodeToString(images[name])))
	}
	field, err := encode(mappingOf("images", entries))
	if appended := slices.Concat(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"), field); err == nil && hasSameMeaning(appended) {
		return appended, nil
	}
	if rewritten, err := rewriteWithImages(text, entries); err == nil && hasSameMeaning(rewritten) {
		return rewritten, nil
	}
	return text, errors.New("the pictures cannot be copied into a script that is written this way: write it as plain YAML")
}

// rewriteWithImages serves a bare list of steps, JSON, and a script that has images already.
func rewriteWithImages(text []byte, entries *yaml.Node) ([]byte, error) {
	if plain, isJSON := yamldoc.JSON(text); isJSON {
		text = plain
	}
	root, err := yamldoc.Parse(text)
	if err != nil {
		return nil, err
	}
	if root.Kind == yaml.SequenceNode {
		root = mappingOf("steps", root)
	}
	root.Style = 0
	for i := 0; i < len(root.Content); i += 2 {
		if script.Fold(root.Content[i].Value) == "images" {
			entries.Content = append(root.Content[i+1].Content, entries.Content...)
			root.Content[i+1] = entries
			return encode(root)
		}
	}
	root.Content = append(root.Content, textNode("images"), entries)
	return encode(root)
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func mappingOf(name string, value *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(name), value}}
}

func encode(node *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(node), encoder.Close())
	return out.Bytes(), err
}
