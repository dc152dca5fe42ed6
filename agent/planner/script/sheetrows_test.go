package script

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

var orders = Columns{Used: []string{"item", "name"}, Needed: []string{"item", "name"}}

// testBook builds a workbook, and fails the test at the first error.
type testBook struct {
	*excelize.File
	t testing.TB
}

func newBook(t testing.TB, rows ...string) testBook {
	b := testBook{excelize.NewFile(), t}
	b.fill("Sheet1", rows...)
	return b
}

func (b testBook) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// fill writes rows of text, with bars between their cells.
func (b testBook) fill(sheet string, rows ...string) {
	_, err := b.NewSheet(sheet)
	b.must(err)
	for i, row := range rows {
		b.must(b.SetSheetRow(sheet, fmt.Sprint("A", i+1), new(strings.Split(row, "|"))))
	}
}

func (b testBook) format(cell string, style excelize.Style) {
	id, err := b.NewStyle(&style)
	b.must(err)
	b.must(b.SetCellStyle("Sheet1", cell, cell, id))
}

func (b testBook) bytes() []byte {
	data, err := b.WriteToBuffer()
	b.must(err)
	return data.Bytes()
}

func (b testBook) wantRows(format RowFormat, want string) Table {
	b.t.Helper()
	table, err := format.Parse(b.bytes(), orders)
	b.must(err)
	var got []string
	for _, row := range table.Rows {
		got = append(got, fmt.Sprintf("%s=%s", row["name"], row["item"]))
	}
	if strings.Join(got, "; ") != want {
		b.t.Errorf("got %q, want %q", strings.Join(got, "; "), want)
	}
	return table
}

func (b testBook) wantError(format RowFormat, want string) {
	b.t.Helper()
	if _, err := format.Parse(b.bytes(), orders); !strings.Contains(fmt.Sprint(err), want) {
		b.t.Errorf("got %v, want %q", err, want)
	}
}

func TestCellsAreReadAsTheyAreShown(t *testing.T) {
	b := newBook(t, "Name|Item", "zip", "money", "day", "system day", "share", "sum", "text| 007 ", "lines|a\nb", "none")
	day := time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)
	b.must(errors.Join(b.SetCellInt("Sheet1", "B2", 1067), b.SetCellFloat("Sheet1", "B3", 1234.5, -1, 64), b.SetCellValue("Sheet1", "B4", day),
		b.SetCellValue("Sheet1", "B5", day), b.SetCellFloat("Sheet1", "B6", 0.19, -1, 64), b.SetCellDefault("Sheet1", "B7", "0.30000000000000004")))
	b.format("B2", excelize.Style{CustomNumFmt: new("00000")})
	b.format("B3", excelize.Style{NumFmt: 39})
	b.format("B4", excelize.Style{CustomNumFmt: new("dd.mm.yyyy")})
	b.format("B5", excelize.Style{NumFmt: 14})
	b.format("B6", excelize.Style{NumFmt: 9})
	b.wantRows(RowFormat{}, "zip=01067; money=1,234.50; day=01.02.2027; system day=2027-02-01; share=19%; sum=0.3; text= 007 ; lines=a\nb; none=")
}

func TestASheetAsPeopleLayItOut(t *testing.T) {
	b := newBook(t, "Orders in May", "", "|Name|Item|Price", "|Ada|pen|3||call her", "||ink|4", "", "|Bo|cap|5", "|Name|Item|Price", "|Cy|mug|6", "|Di|hat|7")
	b.must(errors.Join(b.MergeCell("Sheet1", "A1", "D1"), b.MergeCell("Sheet1", "B4", "B5"), b.SetRowVisible("Sheet1", 9, false)))
	table := b.wantRows(RowFormat{}, "Ada=pen; Ada=ink; Bo=cap; Di=hat")
	want := `[4 5 7 10] [{1 above the header Orders in May} {2 empty } {6 empty } {8 the header again , Name, Item, Price} {9 hidden, or filtered out , Cy, mug, 6}] [Price column 6]`
	if got := fmt.Sprint(table.RowLines, table.Passed, table.Unused); got != want {
		t.Errorf("got %s", got)
	}
	newBook(t, "Name|Item", "Ada|3", "Bo|4", "Total|7").wantError(RowFormat{}, `sheet "Sheet1": line 4 looks like a total`)
	newBook(t, "Ada|pen", "Name|Item", "Bo|ink").wantError(RowFormat{}, "line 1 looks like a row, but stands above the header")
	newBook(t, "Name|Itme", "Bo|ink").wantError(RowFormat{}, `has no column "item": the nearest is "Itme"`)
	newBook(t, "Name|Item").wantError(RowFormat{}, "there are no rows")
}

func TestTheSheetIsTheOneWithTheColumns(t *testing.T) {
	b := newBook(t, "Read me first")
	b.fill("May", "Name|Item", "Ada|pen")
	b.fill("Old", "Name|Item", "Cy|mug")
	b.must(b.SetSheetVisible("Old", false))
	if table := b.wantRows(RowFormat{}, "Ada=pen"); table.Sheet != "May" {
		t.Errorf("the sheet is said to be %q", table.Sheet)
	}
	b.fill("June", "Name|Item", "Bo|ink")
	b.wantError(RowFormat{}, `the sheets ["May" "June"] all have the script's columns: name one with --sheet`)
	b.wantRows(RowFormat{Sheet: "June"}, "Bo=ink")
	b.wantError(RowFormat{Sheet: "Juni"}, `there is no sheet "Juni"`)
}

func TestAFormulaWithNoResultIsRefused(t *testing.T) {
	b := newBook(t, "Name|Item", "Ada")
	b.must(b.SetCellFormula("Sheet1", "B2", `IF(A2="Ada","","x")`))
	b.wantRows(RowFormat{}, "Ada=")
	b.must(b.SetCellFormula("Sheet1", "B2", "2*21"))
	b.wantError(RowFormat{}, "cell B2 has a formula that was never calculated")

	// Some writers store 0 for every formula, and ask for a calculation when the file is opened.
	b = newBook(t, "Name|Item", "Ada")
	b.must(errors.Join(b.SetCellInt("Sheet1", "B2", 0), b.SetCellFormula("Sheet1", "B2", "2*21"), b.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})))
	b.wantError(RowFormat{}, "cell B2 has a formula that was never calculated")
}

func TestOtherOfficeFilesAreRefusedWithTheCure(t *testing.T) {
	whole := newBook(t, "Name|Item", "Ada|pen").bytes()
	for _, data := range [][]byte{whole[:len(whole)/2], []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and so on")} {
		if _, err := new(RowFormat).Parse(data, orders); !strings.Contains(fmt.Sprint(err), "save it as .xlsx with no password, or as CSV") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnEncodingIsNamedAndNeverGuessed(t *testing.T) {
	for _, c := range []struct{ encoding, file, want string }{
		{"", "name,item\nZo\xeb,\x80\n", "line 2 is not UTF-8 text, or holds a NUL: save the file as UTF-8, or name its encoding, as in --encoding windows-1252"},
		{"windows-1252", "name,item\nZo\xeb,\x80\n", "[map[item:€ name:Zoë]]"},
		{"Shift_JIS", "name,item\n\x93\x8c\x8b\x9e,x\n", "[map[item:x name:東京]]"},
		{"shift_jis", "name,item\nZo\xeb,\n", "line 2 is not shift_jis text"},
		{"utf-16le", "n\x00a\x00m\x00e\x00,\x00i\x00t\x00e\x00m\x00\n\x00\xeb\x00,\x00x\x00", "[map[item:x name:ë]]"},
		{"windows-1252", "\xef\xbb\xbfname,item\nZoë,x\n", "[map[item:x name:Zoë]]"},
		{"", "\xef\xbb\xbfname,item\nZo\xeb,x\n", "line 2 is not UTF-8"},
		{"", "name,item\n\uFFFD,x\n", "[map[item:x name:\uFFFD]]"},
		{"ansi", "name,item\nA,x\n", `"ansi" is no known encoding`},
	} {
		table, err := RowFormat{Encoding: c.encoding}.Parse([]byte(c.file), orders)
		if got := fmt.Sprint(table.Rows, err); !strings.Contains(got, c.want) {
			t.Errorf("%q as %q gave %s", c.file, c.encoding, got)
		}
	}
}

func BenchmarkRowsFromAWorkbook(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		rows := []string{"Name|Item|Note"}
		for i := range count {
			rows = append(rows, fmt.Sprintf("Customer %d|%s|noted", i, strings.Repeat("pen", i%2)))
		}
		data := newBook(b, rows...).bytes()
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if table, err := new(RowFormat).Parse(data, orders); err != nil || len(table.Rows) != count {
					b.Fatal(len(table.Rows), err)
				}
			}
		})
	}
}
