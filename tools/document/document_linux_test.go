package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"reins/control/proc"
	"reins/tools"
	"reins/tools/tooltest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newEnv(t *testing.T) *tools.Env {
	watchdog, err := proc.NewWatchdog(func() proc.Child { return proc.Child{Program: "cat"} })
	must(t, err)
	t.Cleanup(watchdog.Close)
	env := tooltest.NewEnv(t)
	env.Resources.Watchdog = watchdog
	return env
}

func sampleWorkbook(t *testing.T) []byte {
	book := excelize.NewFile()
	date, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	must(t, err)
	must(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Größe", nil, "two\nlines"}))
	must(t, book.SetSheetRow("Sheet1", "A3", &[]any{46026, 2.5}))
	must(t, book.SetCellStyle("Sheet1", "A3", "A3", date))
	must(t, book.SetCellFormula("Sheet1", "C3", "B3*2"))
	_, err = book.NewSheet("Notes")
	must(t, err)
	must(t, book.SetCellStr("Notes", "B1", "007"))
	data, err := book.WriteToBuffer()
	must(t, err)
	return data.Bytes()
}

func TestAWorkbookIsReadAsItsCellsAreShown(t *testing.T) {
	text, err := Text(t.Context(), newEnv(t), "Sales.XLSX", sampleWorkbook(t))
	if want := "[Sheet \"Sheet1\"]\nGröße\t\t\"two\nlines\"\n\n2026-01-04\t2.5\t=B3*2\n[Sheet \"Notes\"]\n\t007\n"; err != nil || text != want {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestADocumentThatCannotBeReadSaysWhy(t *testing.T) {
	env, whole := newEnv(t), sampleWorkbook(t)
	_, err := Text(t.Context(), env, "half.xlsx", whole[:len(whole)/2])
	tooltest.WantError(t, err, "cannot be read as a workbook")
	_, err = Text(t.Context(), env, "locked.xlsx", []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
	tooltest.WantError(t, err, "has a password")
	t.Setenv("PATH", t.TempDir())
	_, err = Text(t.Context(), env, "a.pdf", pdfMark)
	tooltest.WantError(t, err, "install poppler-utils")
	_, err = Text(t.Context(), env, "a.docx", []byte("PK\x03\x04"))
	tooltest.WantError(t, err, "needs LibreOffice")
}

// openDocumentText returns an .odt file with the given body.
func openDocumentText(t *testing.T, body string) []byte {
	const kind = "application/vnd.oasis.opendocument.text"
	var namespaces strings.Builder
	for prefix, name := range map[string]string{"office": "office", "text": "text", "table": "table", "draw": "drawing"} {
		fmt.Fprintf(&namespaces, ` xmlns:%s="urn:oasis:names:tc:opendocument:xmlns:%s:1.0"`, prefix, name)
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, part := range [][2]string{
		{"mimetype", kind},
		{"META-INF/manifest.xml", `<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"><m:file-entry m:full-path="/" m:media-type="` + kind +
			`"/><m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>`},
		{"content.xml", `<office:document-content xmlns:xlink="http://www.w3.org/1999/xlink"` + namespaces.String() + `><office:body><office:text>` + body +
			`</office:text></office:body></office:document-content>`},
	} {
		file, err := archive.Create(part[0])
		must(t, err)
		_, err = file.Write([]byte(part[1]))
		must(t, err)
	}
	must(t, archive.Close())
	return data.Bytes()
}

func TestDocumentsThatLibreOfficeSavedAreRead(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs LibreOffice and pdftotext")
	}
	env := newEnv(t)
	saver := converter{resources: env.Resources}
	letter := openDocumentText(t, `<text:p>Grüße aus Köln</text:p><table:table><table:table-column/><table:table-row><table:table-cell><text:p>in a cell</text:p></table:table-cell></table:table-row></table:table>`)
	for _, c := range []struct {
		from, to string
		source   []byte
		want     []string
	}{
		{".odt", "docx", letter, []string{"Grüße aus Köln\n", "in a cell"}},
		{".odt", "pdf", letter, []string{"[Page 1 of 1]\nGrüße aus Köln\n", "in a cell"}},
		{".xlsx", "ods", sampleWorkbook(t), []string{"2026-01-04\t2.5\t5\n", "[Sheet \"Notes\"]\n\t007\n"}},
	} {
		saved, err := saver.convert(t.Context(), c.from, c.source, c.to)
		must(t, err)
		text, err := Text(t.Context(), env, "saved."+c.to, saved)
		for _, part := range c.want {
			if err != nil || !strings.Contains(text, part) {
				t.Errorf("the %s lacks %q: %q, %v", c.to, part, text, err)
			}
		}
	}
	_, err := Text(t.Context(), env, "half.odt", letter[:len(letter)/2])
	tooltest.WantError(t, err, "damaged")
}

// Consent is for the one file, and reading it needs none for the network.
func TestADocumentPullsInNothingThatItLinksTo(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs LibreOffice")
	}
	other := filepath.Join(t.TempDir(), "other.txt")
	must(t, os.WriteFile(other, []byte("not allowed"), 0o600))
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	linking := openDocumentText(t, `<text:section text:name="a"><text:section-source xlink:href="file://`+other+`" text:filter-name="Text"/><text:p>as saved</text:p></text:section>`+
		`<text:p><draw:frame text:anchor-type="as-char"><draw:image xlink:href="`+server.URL+`/picture.png"/></draw:frame>`+
		`<draw:frame text:anchor-type="as-char"><draw:floating-frame xlink:href="`+server.URL+`/frame.odt"/></draw:frame></text:p>`)
	if text, err := Text(t.Context(), newEnv(t), "linking.odt", linking); err != nil || strings.TrimSpace(text) != "as saved" {
		t.Errorf("got %q, %v", text, err)
	}
}
