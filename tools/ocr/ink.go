package ocr

import (
	"fmt"
	"image"

	"golang.org/x/image/draw"

	"reins/tools/desktop"
)

const (
	// No letter has as many pixels in a straight line as these.
	longAcross, longDown = 26, 40
	// sameShade is how far the pixels of one run may differ.
	sameShade = 6
	// faint is the most contrast that a gradient or a shadow has.
	faint        = 24
	white        = 0xff
	cornerRadius = 3
	// margin is the white that tesseract needs around text.
	margin = 8
)

// inkOf returns a frame's lettering as dark on white, whatever its colours, and without
// the frames and fills of controls. tesseract is made for paper, and misreads text in a box.
func inkOf(frame desktop.Frame) *image.Gray {
	shades := image.NewGray(frame.Area)
	for i := range shades.Pix {
		blue, green, red := int(frame.Pix[4*i]), int(frame.Pix[4*i+1]), int(frame.Pix[4*i+2])
		shades.Pix[i] = byte((2*blue + 9*green + 5*red) / 16)
	}
	width, height := frame.Area.Dx(), frame.Area.Dy()
	ink := image.NewGray(frame.Area)
	// ground holds, for each column, the shade of the last long run that crossed it.
	ground := make([]byte, width)
	commonest := commonestShade(shades.Pix)
	for x := range ground {
		ground[x] = commonest
	}
	var corners []image.Point
	for y := range height {
		row := shades.Pix[y*width:][:width]
		isEdge := make([]bool, width+1)
		eachLongRun(row, 1, width, longAcross, func(x int) { isEdge[x], ground[x] = distance(ground[x], row[x]) > faint, row[x] })
		for x := range width {
			if isEdge[x] != isEdge[x+1] {
				corners = append(corners, frame.Area.Min.Add(image.Pt(x+1, y)))
			}
		}
		for x, shade := range row {
			ink.Pix[y*width+x] = white
			if contrast := distance(shade, ground[x]); contrast > faint {
				ink.Pix[y*width+x] = byte(white - contrast*white/max(int(ground[x]), white-int(ground[x])))
			}
		}
	}
	for x := range width {
		eachLongRun(shades.Pix[x:], width, height, longDown, func(y int) { ink.Pix[y*width+x] = white })
	}
	// A rounded corner would be read as a quotation mark.
	for _, corner := range corners {
		erase(ink, image.Rectangle{Min: corner, Max: corner}.Inset(-cornerRadius))
	}
	eraseCursors(ink)
	eraseBars(ink)
	return ink
}

// eraseCursors removes a terminal's cursor, solid or hollow, which tesseract would join with the word above it.
// Unlike a letter, it is an upright rectangle whose outline is all of one shade.
func eraseCursors(ink *image.Gray) {
	const minWidth, minHeight = 5, 11
	for i, shade := range ink.Pix {
		if shade == white || i%ink.Stride > 0 && ink.Pix[i-1] == shade {
			continue
		}
		length := func(from, step image.Point) (n int) {
			for ; from.In(ink.Rect) && ink.GrayAt(from.X, from.Y).Y == shade; from = from.Add(step) {
				n++
			}
			return n
		}
		corner, right, down := ink.Rect.Min.Add(image.Pt(i%ink.Stride, i/ink.Stride)), image.Pt(1, 0), image.Pt(0, 1)
		width, height := length(corner, right), length(corner, down)
		if width < minWidth || height < minHeight || height > 3*width {
			continue
		}
		if length(corner.Add(right.Mul(width-1)), down) >= height && length(corner.Add(down.Mul(height-1)), right) >= width {
			erase(ink, image.Rect(0, 0, width, height).Add(corner))
		}
	}
}

// eraseBars removes carets and the sides of boxes. Unlike a letter's stem, they end where no other ink does.
func eraseBars(ink *image.Gray) {
	const minHeight, maxWidth, reach = 16, 2, 14
	inked := func(x, y int) bool { return image.Pt(x, y).In(ink.Rect) && ink.GrayAt(x, y).Y != white }
	endsAlone := func(x, y int) bool {
		count := 0
		for beside := x - reach; beside <= x+reach; beside++ {
			if inked(beside, y) {
				count++
			}
		}
		return count <= maxWidth
	}
	for x := ink.Rect.Min.X; x < ink.Rect.Max.X; x++ {
		height := 0
		for y := ink.Rect.Min.Y; y <= ink.Rect.Max.Y; y++ {
			if inked(x, y) {
				height++
				continue
			}
			if height >= minHeight && endsAlone(x, y-1) && endsAlone(x, y-height) {
				erase(ink, image.Rect(x, y-height, x+1, y))
			}
			height = 0
		}
	}
}

func distance(a, b byte) int { return int(max(a, b) - min(a, b)) }

func commonestShade(shades []byte) (commonest byte) {
	var counts [256]int
	for _, shade := range shades {
		counts[shade]++
		if counts[shade] > counts[commonest] {
			commonest = shade
		}
	}
	return commonest
}

// eachLongRun visits the places of a row or a column that lie in a long run of one shade.
func eachLongRun(shades []byte, stride, count, longRun int, visit func(int)) {
	for start, end := 0, 0; start < count; start = end {
		for end < count && distance(shades[end*stride], shades[start*stride]) <= sameShade {
			end++
		}
		for i := start; i < end && end-start >= longRun; i++ {
			visit(i)
		}
	}
}

// erase blanks an area.
func erase(ink *image.Gray, area image.Rectangle) {
	draw.Draw(ink, area, image.White, image.Point{}, draw.Src)
}

// inkedArea returns the smallest rectangle that holds all the ink.
func inkedArea(ink *image.Gray) (area image.Rectangle) {
	for i, shade := range ink.Pix {
		if shade != white {
			area = area.Union(image.Rect(0, 0, 1, 1).Add(ink.Rect.Min).Add(image.Pt(i%ink.Stride, i/ink.Stride)))
		}
	}
	return area
}

// zoomFor brings a screen's small letters to the size that tesseract reads best, as far as time allows.
func zoomFor(area image.Rectangle) int {
	switch pixels := area.Dx() * area.Dy(); {
	case pixels <= 800*600:
		return 4
	case pixels <= 1280*800:
		return 3
	case pixels <= 2560*1600:
		return 2
	}
	return 1
}

// enlarged returns an area of the ink as a PGM file.
func enlarged(ink *image.Gray, area image.Rectangle, zoom int) []byte {
	padded := image.NewGray(area)
	erase(padded, area)
	draw.Draw(padded, area, ink, area.Min, draw.Src)
	large := image.NewRGBA(image.Rectangle{Max: area.Size().Mul(zoom)}) // only this type is scaled quickly
	draw.BiLinear.Scale(large, large.Rect, padded, area, draw.Src, nil)
	file := fmt.Appendf(nil, "P5 %d %d 255\n", large.Rect.Dx(), large.Rect.Dy())
	for i := 0; i < len(large.Pix); i += 4 {
		file = append(file, large.Pix[i])
	}
	return file
}
