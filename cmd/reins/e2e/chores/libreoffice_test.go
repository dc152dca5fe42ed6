//go:build chores

package chores

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"regexp"
	"testing"

	"github.com/xuri/excelize/v2"

	"reins/cmd/reins/e2e/rig"
)

func TestCalcSortsACSVAddsATotalAndSavesAWorkbook(t *testing.T) {
	o := newOffice(t)
	sales := o.write("sales.csv", "Name,Amount\nZoë,40\nAnnabel,12.5\nMarc,7\nAnn,100\n")
	saved := o.path("sales.xlsx")

	rig.Contains(t, o.call("launch", `{"command":"LibreOffice Calc","args":[%q]}`, sales), "Text Import")
	rig.Contains(t, o.batch("none", click("OK"), awaitWindow("sales.csv"), step("read", `{}`)), "Annabel", "12.5")
	o.batch("screen", click("Data"), click("Sort Ascending"), fill("Name Box", "A6"), key("enter"), typed("Total\t=SUM(B2:B5)\n"))
	rig.Contains(t, o.batch("screen", key("ctrl+shift+s"), awaitWindow("Save"), fill("Name", saved), key("enter")), "Confirm File Format")
	o.call("key", `{"keys":"enter"}`)
	rig.Contains(t, o.call("read_file", `{"path":%q}`, saved), "Total\t159.5")

	book, err := excelize.OpenFile(saved)
	rig.Must(t, err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	rig.Must(t, err)
	rig.Equal(t, "the sheet", fmt.Sprint(rows), "[[Name Amount] [Ann 100] [Annabel 12.5] [Marc 7] [Zoë 40] [Total 159.5]]")
	o.report()
}

func TestWriterReplacesANameInALetterAndSavesIt(t *testing.T) {
	o := newOffice(t)
	saved := o.path("letter.odt")

	rig.Contains(t, o.call("launch", `{"command":"LibreOffice Writer"}`), "Untitled 1")
	o.batch("screen", typed("Dear Mr Smith,\nGrüße aus Köln. Thanks👍\n"), key("ctrl+h"))
	o.batch("screen", fill("Find", "Mr Smith"), fill("Replace", "Ms Müller"), click("Replace All"))
	o.batch("none", click("Close"), key("ctrl+s"), awaitWindow("Save"), typed(saved), key("enter"))
	rig.Contains(t, o.call("read", `{"window":"letter.odt"}`), "Dear Ms Müller,")

	archive, err := zip.OpenReader(saved)
	rig.Must(t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "content.xml")
	rig.Must(t, err)
	text := regexp.MustCompile(`<[^>]*>|\n`).ReplaceAllString(string(content), "")
	rig.Equal(t, "the letter", text, "Dear Ms Müller,Grüße aus Köln. Thanks👍")
	o.report()
}
