package condition

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"reins/tools"
)

// Comparison is the condition that a text passes all the tests given. Its test for
// equality is the one that a file has too, so the methods are handed that.
type Comparison struct {
	Value    *Operand `json:"value,omitempty" jsonschema:"(scripts) the text to test, such as {{total}}"`
	Contains *Operand `json:"contains,omitempty" jsonschema:"(scripts) text that the value must hold"`
	Matches  *Operand `json:"matches,omitempty" jsonschema:"(scripts) a regular expression that some part of the value must match"`
	Above    *Operand `json:"above,omitempty" jsonschema:"(scripts) a number that the value must be greater than"`
	Below    *Operand `json:"below,omitempty" jsonschema:"(scripts) a number that the value must be less than"`
}

// Operand is text, which JSON may write as a number.
type Operand string

// UnmarshalJSON keeps a number as it was written.
func (o *Operand) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || data[0] >= '0' && data[0] <= '9' {
		*o = Operand(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(o))
}

// quote is short, as a value may be a whole page.
func (o Operand) quote() string { return tools.Quote(tools.Shorten(string(o), 200)) }

func (c Comparison) isComparison() bool { return c != Comparison{} }

// test is one of a comparison's.
type test func(value string) (bool, error)

func (c Comparison) tests(equals *string) (tests []test, err error) {
	if equals != nil {
		tests = append(tests, func(value string) (bool, error) { return value == *equals, nil })
	}
	if c.Contains != nil {
		if *c.Contains == "" {
			return nil, errors.New(`contains is empty, which every value would pass: to test for an empty value, write equals: ""`)
		}
		tests = append(tests, func(value string) (bool, error) { return strings.Contains(value, string(*c.Contains)), nil })
	}
	if c.Matches != nil {
		pattern, err := regexp.Compile(string(*c.Matches))
		if err != nil {
			return nil, fmt.Errorf("matches: %w", err)
		}
		if *c.Matches == "" {
			return nil, errors.New("matches is empty, which every value would pass")
		}
		tests = append(tests, func(value string) (bool, error) { return pattern.MatchString(value), nil })
	}
	for _, bound := range []struct {
		name  string
		given *Operand
		order int
	}{{"above", c.Above, 1}, {"below", c.Below, -1}} {
		if bound.given == nil {
			continue
		}
		limit, err := parseNumber(string(*bound.given))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", bound.name, err)
		}
		tests = append(tests, func(value string) (bool, error) {
			number, err := parseNumber(value)
			return err == nil && number.Cmp(limit) == bound.order, err
		})
	}
	return tests, nil
}

func (c Comparison) check(equals *string) error {
	tests, err := c.tests(equals)
	switch {
	case err != nil:
		return err
	case c.Value == nil:
		return errors.New("contains, matches, above and below need a value")
	case len(tests) == 0:
		return errors.New("value needs equals, contains, matches, above or below")
	}
	return nil
}

// wanted says what the value must be.
func (c Comparison) wanted(equals *string) string {
	var words []string
	if equals != nil {
		words = append(words, "equal to "+Operand(*equals).quote())
	}
	if c.Contains != nil {
		words = append(words, "text with "+c.Contains.quote())
	}
	if c.Matches != nil {
		words = append(words, "a match for "+c.Matches.quote())
	}
	if c.Above != nil {
		words = append(words, "above "+tools.Line(string(*c.Above)))
	}
	if c.Below != nil {
		words = append(words, "below "+tools.Line(string(*c.Below)))
	}
	return strings.Join(words, " and ")
}

// holds fails for a value that is to be compared as a number, and cannot be.
func (c Comparison) holds(equals *string) (bool, error) {
	tests, err := c.tests(equals)
	for _, passes := range tests {
		if passed, err := passes(string(*c.Value)); !passed {
			return false, err
		}
	}
	return err == nil, err
}
