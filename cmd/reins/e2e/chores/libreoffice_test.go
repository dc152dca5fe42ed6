//go:build chores

package chores

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"regexp"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestCalcSortsACSVAddsATotalAndSavesAWorkbook(t *testing.T) { testChore(t, calcChore) }

func calcChore(f folder) chore {
	sales, saved := f.write("sales.csv", "Name,Amount\nZoë,40\nAnnabel,12.5\nMarc,7\nAnn,100\n"), f.path("sales.xlsx")
	return chore{
		turns: []turn{{
			steps: []string{step("launch", `{"command":"LibreOffice Calc","args":[%q]}`, sales)},
			shows: []string{"Text Import"},
			// With the splash or by the everyday name, its launch waits 20 s.
			cua: cuaDoes("Text Import", `await launch("soffice", "--nologo", %q); await shown("Text Import")`, sales),
		}, {
			steps: []string{click("OK"), awaitWindow("sales.csv")},
			read:  readWindow,
			shows: []string{"Annabel", "12.5"},
			cua:   cuaDoes("sales.csv", `await key("return"); await shown("sales.csv - LibreOffice"); await pause()`),
		}, {
			steps: []string{click("Data"), click("Sort Ascending"), fill("Name Box", "A6"), key("enter"), typed("Total\t=SUM(B2:B5)\n")},
			cua: cuaDoes("sales.csv", `await key("alt+d"); await key("a"); await pause(1 / 4);
				await key("ctrl+shift+f5"); await pause(1 / 4); await type("A6\nTotal\t=SUM(B2:B5)\n")`),
		}, {
			steps: []string{key("ctrl+shift+s"), awaitWindow("Save"), fill("Name", saved), key("enter")},
			shows: []string{"Confirm File Format"},
			cua:   cuaDoes("Confirm File Format", `await key("ctrl+shift+s"); await shown("Save"); await key("ctrl+a"); await chooseFile(%q); await shown("Confirm File Format")`, saved),
		}, {
			steps: []string{awaitWindow("Confirm File Format"), key("enter"), awaitWindow("sales.xlsx")},
			read:  step("read_file", `{"path":%q}`, saved),
			shows: []string{"Total\t159.5"},
			// Its tree has no cells, so it confirms by a picture.
			cua: cuaDoes("sales.xlsx", `await key("return")`),
		}},
		outcome: func() string { return rowsIn(saved) },
		want:    "[[Name Amount] [Ann 100] [Annabel 12.5] [Marc 7] [Zoë 40] [Total 159.5]]",
	}
}

func rowsIn(workbook string) string {
	book, err := excelize.OpenFile(workbook)
	if err != nil {
		return err.Error()
	}
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(rows)
}

func TestWriterReplacesANameInALetterAndSavesIt(t *testing.T) { testChore(t, writerChore) }

func writerChore(f folder) chore {
	const letter = "Dear Mr Smith,\nGrüße aus Köln. Thanks👍\n"
	saved := f.path("letter.odt")
	return chore{
		turns: []turn{{
			steps: []string{step("launch", `{"command":"LibreOffice Writer"}`)},
			shows: []string{"Untitled 1"},
			cua:   cuaDoes("Untitled 1", `await launch("LibreOffice Writer", "--nologo"); await shown("Untitled 1"); await pause()`),
		}, {
			steps: []string{typed(letter), key("ctrl+h")},
			cua:   cuaDoes("Find and Replace", `await type(%q); await key("ctrl+h"); await shown("Find and Replace")`, letter),
		}, {
			steps: []string{fill("Find", "Mr Smith"), fill("Replace", "Ms Müller"), click("Replace All")},
			cua:   cuaDoes("Find and Replace", `await type("Mr Smith"); await key("alt+p"); await type("Ms Müller"); await key("alt+l"); await pause(1 / 4)`),
		}, {
			steps: []string{click("Close"), key("ctrl+s"), awaitWindow("Save"), typed(saved), key("enter")},
			read:  step("read", `{"window":"letter.odt"}`),
			shows: []string{"Dear Ms Müller,"},
			cua:   cuaDoes("letter.odt", `await key("escape"); await pause(1 / 4); await key("ctrl+s"); await shown("Save"); await chooseFile(%q)`, saved).thenReads("Dear"),
		}},
		outcome: func() string { return textIn(saved) },
		want:    "Dear Ms Müller,Grüße aus Köln. Thanks👍",
	}
}

func textIn(document string) string {
	archive, err := zip.OpenReader(document)
	if err != nil {
		return err.Error()
	}
	defer archive.Close()
	content, err := fs.ReadFile(archive, "content.xml")
	if err != nil {
		return err.Error()
	}
	return regexp.MustCompile(`<[^>]*>|\n`).ReplaceAllString(string(content), "")
}
