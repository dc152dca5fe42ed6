package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// object is a step's arguments, in the order in which a person is to read them.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

// objectOf is empty for what is no JSON object.
func objectOf(data json.RawMessage) (o object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		name, _ := decoder.Token() // its value meets any fault
		m := member{name: fmt.Sprint(name)}
		if decoder.Decode(&m.value) != nil {
			break
		}
		o = append(o, m)
	}
	return o
}

func objectFor[T any](value T) object {
	data, _ := json.Marshal(value) // it is a struct of arguments
	return objectOf(data)
}

func (o object) get(name string) json.RawMessage {
	at := slices.IndexFunc(o, func(m member) bool { return strings.EqualFold(m.name, name) })
	if at < 0 {
		return nil
	}
	return o[at].value
}

// text returns "" for a member that is missing, or is no text.
func (o object) text(name string) (text string) {
	_ = json.Unmarshal(o.get(name), &text)
	return text
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(names, strings.ToLower(m.name)) })
}

// with puts a member last.
func (o object) with(name string, value any) object {
	data, _ := json.Marshal(value) // it is text, a number or arguments
	return append(o.without(name), member{name, data})
}

func (o object) json() json.RawMessage {
	var members [][]byte
	for _, m := range o {
		name, _ := json.Marshal(m.name) // text cannot fail
		members = append(members, slices.Concat(name, []byte(":"), m.value))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
