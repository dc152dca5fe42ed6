package document

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"

	"reins/tools"
	"reins/tools/document/xlsx"
)

// workbook gives each sheet's cells as they are shown: a line for each row, from row 1, and a tab between columns.
func (*converter) workbook(ctx context.Context, _ string, data []byte) (string, error) {
	book, err := xlsx.Open(data)
	if err != nil {
		return "", err
	}
	defer book.Close()
	var text strings.Builder
	for _, sheet := range book.GetSheetList() {
		fmt.Fprintf(&text, "[Sheet %q]\n", sheet)
		if err := writeSheet(ctx, &text, book, sheet); err != nil {
			return "", fmt.Errorf("sheet %q: %w", sheet, err)
		}
	}
	return text.String(), nil
}

func writeSheet(ctx context.Context, text *strings.Builder, book *excelize.File, sheet string) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	writer := csv.NewWriter(text)
	writer.Comma = '\t'
	emptyRows := 0 // written only if a row with cells follows
	for row := 1; rows.Next(); row++ {
		cells, err := rows.Columns()
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case text.Len() > tools.MaxProgramOutput:
			return tools.ErrTooMuchOutput
		case len(cells) == 0:
			emptyRows++
			continue
		}
		showUnsolvedFormulas(book, sheet, row, cells)
		text.WriteString(strings.Repeat("\n", emptyRows))
		emptyRows = 0
		if err := writer.WriteAll([][]string{cells}); err != nil {
			return err
		}
	}
	return rows.Error()
}

// showUnsolvedFormulas puts its formula in each cell that has one and no result. Programs that
// write workbooks often leave the results to the first spreadsheet application that opens them.
func showUnsolvedFormulas(book *excelize.File, sheet string, row int, cells []string) {
	for i, shown := range cells {
		if shown != "" {
			continue
		}
		name, _ := excelize.CoordinatesToCellName(i+1, row) // it has just been read
		if formula, _ := book.GetCellFormula(sheet, name); formula != "" {
			cells[i] = "=" + formula
		}
	}
}
