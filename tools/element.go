package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// ElementRef is the argument that names an element: by its number, or by its role and name.
type ElementRef struct {
	Number int
	ElementName
}

// ElementName picks an element by what it is.
type ElementName struct {
	Role string `json:"role,omitempty" jsonschema:"such as button or field"`
	Name string `json:"name,omitempty"`
	Nth  int    `json:"nth,omitempty" jsonschema:"which of several, from 1"`
	// Near is for a control whose own name is missing, is data, or is that of others too.
	Near    string `json:"near,omitempty" jsonschema:"(scripts) the text to its left or above it"`
	Checked *bool  `json:"checked,omitempty" jsonschema:"(scripts) whether it must be checked"`
}

var schemaOptions = func() *jsonschema.ForOptions {
	named, err := jsonschema.For[ElementName](nil)
	if err != nil {
		panic(err)
	}
	return &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[ElementRef](): {AnyOf: []*jsonschema.Schema{{Type: "integer"}, named}},
	}}
}()

// UnmarshalJSON takes either form.
func (e *ElementRef) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &e.ElementName)
	}
	if json.Unmarshal(data, &e.Number) != nil || e.Number < 1 {
		return errors.New("element is a number from the list of elements, or {role: ..., name: ...}")
	}
	return nil
}

// MarshalJSON writes the form that it has.
func (e ElementRef) MarshalJSON() ([]byte, error) {
	if e.Number > 0 {
		return json.Marshal(e.Number)
	}
	return json.Marshal(e.ElementName)
}

func (e ElementRef) String() string {
	if e.Number > 0 {
		return fmt.Sprint("element ", e.Number)
	}
	words := []string{"the", "element"}
	if e.Role != "" {
		words[1] = Visible(e.Role)
	}
	if e.Name != "" {
		words = append(words, Quote(e.Name))
	}
	if e.Near != "" {
		words = append(words, "near", Quote(e.Near))
	}
	if e.Checked != nil && *e.Checked {
		words = slices.Insert(words, 1, "checked")
	} else if e.Checked != nil {
		words = slices.Insert(words, 1, "unchecked")
	}
	if e.Nth > 0 {
		words = append(words, fmt.Sprintf("(number %d)", e.Nth))
	}
	return strings.Join(words, " ")
}
