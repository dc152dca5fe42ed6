// Package spelling finds the name that a typing slip was meant to be.
package spelling

import (
	"fmt"
	"strings"
)

// Nearest returns the known name closest to word, or "" if none is close.
func Nearest(word string, known []string) string {
	best, least := "", min(len(word)/3, 2)+2
	if len(word) <= 2 {
		return ""
	}
	for _, name := range known {
		if len(word) > 2*len(name)+2 {
			continue
		}
		if d := distance(word, name); d < least {
			best, least = name, d
		}
	}
	return best
}

// Hint ends a message about an unknown name: the nearest known one, or all of them.
func Hint(word string, known []string) string {
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(known) == 0 {
		return "it takes none"
	}
	return "use " + strings.Join(known, ", ")
}

// distance counts edits; a swap of neighbours is one.
func distance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			change := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			rows[i][j] = min(change, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}
