package picture

import (
	"errors"
	"image"
	"image/draw"
	"math/rand/v2"
	"runtime"
	"slices"

	"reins/tools/desktop"
)

const (
	// visibleStep is how far a channel may be off: more than a hover highlight, less than other text.
	visibleStep = 48
	// caretWidth is how many neighbouring columns may differ in a match that is not exact.
	caretWidth = 2
	// fewestMarks keeps a patch from being so plain that a caret's worth of difference is all of it.
	fewestMarks = 12
	// MaxMatches ends a search on a screen that repeats itself.
	MaxMatches = 64
)

// ErrPlain refuses a patch that would be found anywhere.
var ErrPlain = errors.New("it is too plain to be told from its surroundings: include some text or an icon")

// Patch is a small picture to look for.
type Patch struct {
	Size image.Point
	// pixels are in the order that ends a wrong try soonest: marks and ground by turns, from all over.
	pixels []patchPixel
	// probes are two marks too far apart for one caret to hide both. They rule out most places at a glance.
	probes [2]patchPixel
}

type patchPixel struct {
	x, y   int32
	colour [3]byte // as in a frame
}

func near(a [3]byte, b []byte) bool {
	const span = 2 * visibleStep
	return uint(int(a[0])-int(b[0])+visibleStep) <= span && uint(int(a[1])-int(b[1])+visibleStep) <= span && uint(int(a[2])-int(b[2])+visibleStep) <= span
}

// groundOf returns the commonest colour of a picture's opaque pixels, and how many of them stand out from it.
func groundOf(picture *image.RGBA) (ground [3]byte, marked int) {
	counts := map[[3]byte]int{}
	// Counted in runs, as a screen is mostly flat.
	for pix := picture.Pix; len(pix) > 0; {
		run := 4
		for run < len(pix) && [4]byte(pix[run:]) == [4]byte(pix) {
			run += 4
		}
		if colour := [3]byte(pix); pix[3] == 0xff {
			counts[colour] += run / 4
			if counts[colour] > counts[ground] {
				ground = colour
			}
		}
		pix = pix[run:]
	}
	for colour, count := range counts {
		if !near(ground, colour[:]) {
			marked += count
		}
	}
	return ground, marked
}

// NewPatch readies a picture. What is transparent in it matches anything.
func NewPatch(picture image.Image) (*Patch, error) {
	box := picture.Bounds()
	plain := image.NewRGBA(box.Sub(box.Min))
	draw.Draw(plain, plain.Rect, picture, box.Min, draw.Src)
	ground, marked := groundOf(plain)
	if marked < fewestMarks {
		return nil, ErrPlain
	}
	ground[0], ground[2] = ground[2], ground[0]
	var all []patchPixel
	for i := range box.Dx() * box.Dy() {
		if c := plain.Pix[4*i:]; c[3] == 0xff {
			all = append(all, patchPixel{int32(i % box.Dx()), int32(i / box.Dx()), [3]byte{c[2], c[1], c[0]}})
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	isGround := func(p patchPixel) bool { return near(ground, p.colour[:]) }
	marks := slices.DeleteFunc(slices.Clone(all), isGround)
	grounds := slices.DeleteFunc(all, func(p patchPixel) bool { return !isGround(p) })
	apart := slices.IndexFunc(marks, func(p patchPixel) bool { return max(p.x-marks[0].x, marks[0].x-p.x) >= caretWidth })
	if apart < 0 {
		return nil, ErrPlain
	}
	p := &Patch{Size: box.Size(), probes: [2]patchPixel{marks[0], marks[apart]}}
	for i := range max(len(marks), len(grounds)) {
		p.pixels = append(append(p.pixels, marks[min(i, len(marks)):min(i+1, len(marks))]...), grounds[min(i, len(grounds)):min(i+1, len(grounds))]...)
	}
	return p, nil
}

// Find returns where on the screen a frame shows the patch. Places that differ
// by a caret count only if none is exact.
func (p *Patch) Find(frame desktop.Frame) []image.Rectangle {
	room, stride := frame.Area.Size().Sub(p.Size).Add(image.Pt(1, 1)), 4*frame.Area.Dx()
	bands := runtime.GOMAXPROCS(0)
	exact, nearly := make([][]image.Rectangle, bands), make([][]image.Rectangle, bands)
	inParallel(bands, func(band int) {
		for y := band * room.Y / bands; y < (band+1)*room.Y/bands; y++ {
			row := frame.Pix[y*stride:]
			for x := p.nextLikely(row, stride, 0, room.X); x < room.X && len(exact[band])+len(nearly[band]) < MaxMatches; x = p.nextLikely(row, stride, x+1, room.X) {
				matches, whole := p.matches(row[4*x:], stride)
				if !matches {
					continue
				}
				place := image.Rectangle{Max: p.Size}.Add(frame.Area.Min).Add(image.Pt(x, y))
				if whole {
					exact[band] = append(exact[band], place)
				} else {
					nearly[band] = append(nearly[band], place)
				}
			}
		}
	})
	if found := slices.Concat(exact...); len(found) > 0 {
		return found
	}
	return slices.Concat(nearly...)
}

// nextLikely returns the first place of a row, from x on, at which either probe matches; or else end.
func (p *Patch) nextLikely(row []byte, stride, x, end int) int {
	one, other := p.probes[0], p.probes[1]
	oneAt, otherAt := int(one.y)*stride+4*int(one.x), int(other.y)*stride+4*int(other.x)
	for x < end && !near(one.colour, row[oneAt+4*x:]) && !near(other.colour, row[otherAt+4*x:]) {
		x++
	}
	return x
}

func (p *Patch) matches(corner []byte, stride int) (matches, whole bool) {
	left, right := int32(p.Size.X), int32(-1)
	for _, pixel := range p.pixels {
		if at := int(pixel.y)*stride + 4*int(pixel.x); !near(pixel.colour, corner[at:at+3]) {
			left, right = min(left, pixel.x), max(right, pixel.x)
			if right-left >= caretWidth {
				return false, false
			}
		}
	}
	return true, right < 0
}
