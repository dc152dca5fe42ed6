package model

import (
	"slices"
	"testing"
)

func TestRepeatsAreCountedUntilSomethingChanges(t *testing.T) {
	for name, c := range map[string]struct {
		turns []turnHash
		want  []int
	}{
		"the same again":             {[]turnHash{{1, 9}, {1, 9}, {1, 9}}, []int{0, 1, 2}},
		"two in turn":                {[]turnHash{{1, 9}, {2, 9}, {1, 9}, {2, 9}}, []int{0, 0, 1, 2}},
		"the same call, to a change": {[]turnHash{{1, 7}, {1, 7}, {1, 8}, {1, 9}}, []int{0, 1, 0, 0}},
	} {
		var seen repeats
		var got []int
		for _, turn := range c.turns {
			got = append(got, seen.add(turn))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v", name, got)
		}
	}
}
