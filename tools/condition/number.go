package condition

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"unicode"
)

// written is a number as an application shows it: a sign and a currency symbol in either order, the digits, and a currency symbol or %.
var written = regexp.MustCompile(`^(?:([-+−]?)\p{Sc}? ?|\p{Sc} ?([-+−]))([\d.,'’ ]*\d) ?[\p{Sc}%]?$`)

// twoWays is a number in which one mark may set off thousands or a fraction.
var twoWays = regexp.MustCompile(`^([1-9]\d{0,2})[.,](\d{3})$`)

// notations find a number's whole part and its fraction. Groups have three digits, or two as in India.
var notations = []*regexp.Regexp{
	regexp.MustCompile(`^(\d*)(?:[.,](\d+))?$`),
	regexp.MustCompile(`^([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`),
	regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$`),
	regexp.MustCompile(`^([1-9]\d{0,2}(?:['’ ]\d{3})+)(?:[.,](\d+))?$`),
}

// parseNumber reads a number exactly, in any common notation, and refuses one that two notations read differently.
func parseNumber(text string) (*big.Rat, error) {
	parts := written.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if parts == nil || strings.ContainsAny(strings.TrimSpace(text), "\t\r\n") {
		return nil, notANumber(text)
	}
	sign, digits := strings.ReplaceAll(parts[1]+parts[2], "−", "-"), parts[3]
	if halves := twoWays.FindStringSubmatch(digits); halves != nil {
		return nil, fmt.Errorf("%s could mean %s%s or %[2]s.%[3]s0, and reins does not guess which", Operand(text).quote(), halves[1], halves[2])
	}
	for _, notation := range notations {
		found := notation.FindStringSubmatch(digits)
		if found == nil {
			continue
		}
		whole := strings.Join(strings.FieldsFunc(found[1], func(r rune) bool { return !unicode.IsDigit(r) }), "")
		if number, ok := new(big.Rat).SetString(sign + "0" + whole + "." + found[2] + "0"); ok {
			return number, nil
		}
	}
	return nil, notANumber(text)
}

func notANumber(text string) error { return fmt.Errorf("%s is not a number", Operand(text).quote()) }
