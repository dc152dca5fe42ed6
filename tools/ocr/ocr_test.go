package ocr

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"reins/tools/desktop"
)

func TestTheTableBecomesPhrasesAtTheirPlacesOnTheScreen(t *testing.T) {
	const table = "level\tpage_num\n4\t1\t1\t1\t1\t0\t0\t0\t0\t0\t-1\t\n" +
		"5\t1\t1\t1\t1\t1\t0\t0\t60\t20\t95.5\tOld\n5\t1\t1\t1\t1\t2\t70\t0\t80\t20\t95\tmail\n" +
		"5\t1\t1\t1\t1\t3\t300\t0\t40\t20\t12\t=\n5\t1\t1\t1\t1\t4\t400\t0\t80\t20\t95\tSent\n" +
		"4\t1\t1\t1\t2\t0\t0\t0\t0\t0\t-1\t\n5\t1\t1\t1\t2\t1\t34\t30\t80\t20\t95\t2026\n"
	lines := parse(table, image.Pt(100, 50), 2)
	if len(lines) != 2 || lines[0].String() != "Old mail  Sent" || lines[0][1].Bounds() != image.Rect(300, 50, 340, 60) {
		t.Fatalf("the lines are %#v", lines)
	}
	if captions := Captions(lines); len(captions) != 2 || captions[0].String() != "Old mail\n2026" {
		t.Errorf("the captions are %q", captions)
	}
}

func TestAnIconThatIsTakenForLettersIsNoPartOfItsCaption(t *testing.T) {
	icon, name := Phrase{{Text: "yl", Bounds: image.Rect(75, 0, 126, 56)}}, Phrase{{Text: "Bills", Bounds: image.Rect(57, 68, 145, 85)}}
	if captions := Captions([]Line{{icon}, {name}}); len(captions) != 2 {
		t.Errorf("the captions are %q", captions)
	}
}

func TestOnlyLetteringIsInkWhateverItsGround(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 200, 100))
	fill := func(area image.Rectangle, shade uint8) {
		draw.Draw(picture, area, image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
	}
	letter := image.Rect(60, 30, 66, 40)
	fill(picture.Rect, 0xff)
	fill(image.Rect(40, 20, 120, 50), 0x30) // a selected item
	fill(letter, 0xff)
	fill(image.Rect(150, 60, 152, 78), 0) // a caret
	fill(image.Rect(10, 70, 16, 83), 0)   // a terminal's cursor
	if inked := inkedArea(inkOf(desktop.FrameOf(picture))); inked != letter {
		t.Errorf("the ink is at %v, want %v", inked, letter)
	}
}
