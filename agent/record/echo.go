package record

import (
	"image"
	"slices"
)

// echo is what a window drew while the person typed. It tells a password from other text where the window tells nothing.
type echo int

const (
	// noEcho is nothing that could be the text.
	noEcho echo = iota
	// maskEcho is one shape over and over, such as a row of dots.
	maskEcho
	letterEcho
)

const (
	lowestLine, highestLine = 3, 120
	narrowestLetter         = 3
	// mostLines allows for a status bar or a second view of the text. More is a change of the whole window.
	mostLines = 4
)

// echoOf compares a window before and after a number of characters were typed.
func echoOf(before, after edges, characters int) echo {
	found, lines := noEcho, changedLines(before, after)
	for _, line := range lines {
		width := 0
		for _, word := range wordsIn(after, line) {
			if repeats(after, word) {
				return maskEcho
			}
			width += word.Dx()
		}
		const enough = 6 // the rest may not have been drawn yet
		if width >= narrowestLetter*min(characters, enough) && len(lines) <= mostLines {
			found = letterEcho
		}
	}
	return found
}

// changedLines returns the boxes around each run of rows that has new edges.
func changedLines(before, after edges) (lines []image.Rectangle) {
	var line image.Rectangle
	for y := after.Rect.Min.Y; y <= after.Rect.Max.Y; y++ {
		var row image.Rectangle
		for x := after.Rect.Min.X; x < after.Rect.Max.X; x++ {
			if after.strong(x, y) && !before.weak(x, y) {
				row = row.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if !row.Empty() {
			line = line.Union(row)
			continue
		}
		if line.Dy() >= lowestLine && line.Dy() <= highestLine {
			lines = append(lines, line)
		}
		line = image.Rectangle{}
	}
	return lines
}

// wordsIn splits a line at its wide gaps. It leaves out a caret or a border at either end of each part.
func wordsIn(e edges, line image.Rectangle) (words []image.Rectangle) {
	height := func(x int) (n int) {
		for y := line.Min.Y; y < line.Max.Y; y++ {
			if e.strong(x, y) {
				n++
			}
		}
		return n
	}
	var columns []int
	for x := line.Min.X; x < line.Max.X; x++ {
		if height(x) > 0 {
			columns = append(columns, x)
		}
	}
	const narrowestGap = 10
	isBar := func(x int) bool { return 10*height(x) >= 8*line.Dy() && line.Dy() >= narrowestGap }
	for len(columns) > 0 {
		end := 1
		for end < len(columns) && columns[end]-columns[end-1] <= max(narrowestGap, line.Dy()) {
			end++
		}
		if inked := slices.DeleteFunc(slices.Clone(columns[:end]), isBar); len(inked) > narrowestLetter {
			words = append(words, image.Rect(inked[0], line.Min.Y, inked[len(inked)-1]+1, line.Max.Y))
		}
		columns = columns[end:]
	}
	return words
}

// repeats reports whether a word matches itself when it is moved sideways. A mask's
// dots may stand at fractions of a pixel, so the word is blurred, and moved by fractions too.
func repeats(e edges, word image.Rectangle) bool {
	const finest, tolerated, longest, widestDot = 0.25, 0.1, 400, 60
	// A caret may touch the last dot.
	const margin = 2
	word.Min.X, word.Max.X = word.Min.X+margin, min(word.Max.X-margin, word.Min.X+longest)
	rows := blurredRows(e, word)
	for shift := float64(narrowestLetter); shift <= min(float64(word.Dx())/2, widestDot); shift += finest {
		whole := int(shift)
		part := shift - float64(whole)
		var difference, contrast float64
		for _, row := range rows {
			for x := range len(row) - whole - 1 {
				here, there := row[x], row[x+whole]*(1-part)+row[x+whole+1]*part
				difference, contrast = difference+(here-there)*(here-there), contrast+here*here+there*there
			}
		}
		if difference < tolerated*contrast {
			return true
		}
	}
	return false
}

// blurredRows returns how far each pixel is from the mean brightness of its row.
func blurredRows(e edges, area image.Rectangle) (rows [][]float64) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		var row []float64
		var sum float64
		for x := area.Min.X; x < area.Max.X; x++ {
			blurred := float64(e.GrayAt(x-1, y).Y) + 2*float64(e.GrayAt(x, y).Y) + float64(e.GrayAt(x+1, y).Y)
			row, sum = append(row, blurred), sum+blurred
		}
		for x := range row {
			row[x] -= sum / float64(len(row))
		}
		rows = append(rows, row)
	}
	return rows
}
