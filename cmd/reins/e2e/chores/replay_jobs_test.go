//go:build chores

package chores

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/xuri/excelize/v2"
)

// job is a chore that a person does once, and that is then replayed.
type job struct {
	name string
	// begin writes the job's files, starts its application, and returns its values. other asks for other data than was recorded.
	begin func(d *desk, other bool) task
	// window is a part of the title of the application's first window.
	window string
	do     func(p person, values map[string]string)
}

// task is one instance of a job.
type task struct {
	values map[string]string
	// result returns what was saved or sent, which must be want.
	result func() string
	want   string
}

var jobs = []job{calcJob, writerJob, firefoxJob, thunarJob, terminalJob}

func pick[T any](other bool, recorded, another T) T {
	if other {
		return another
	}
	return recorded
}

func (d *desk) startOffice(args ...string) {
	if !d.fresh {
		d.write(".config/libreoffice/4/user/registrymodifications.xcu", usedLibreOffice)
	}
	d.screen.Start("soffice", args...)
}

// closeTip deals with what LibreOffice shows to a new user.
func closeTip(p person) {
	if p.sees("Tip of the Day") {
		p.click("OK")
	}
}

var calcJob = job{
	name: "Calc", window: "Text Import",
	begin: func(d *desk, other bool) task {
		rows := pick(other, "Zoe,40\nAnnabel,491.17\nMarc,7\nAnn,100\n", "Yusuf,3.25\nBea,18\nOlga,2000\nCarl,0.5\n")
		d.startOffice("--calc", d.write("sales.csv", "Name,Amount\n"+rows))
		saved := d.path(pick(other, "sales.xlsx", "february.xlsx"))
		return task{
			values: map[string]string{"file": saved, "amount": pick(other, "12.5", "77")},
			want: pick(other, "[[Name Amount] [Ann 100] [Annabel 12.5] [Marc 7] [Zoe 40] [Total 159.5]]",
				"[[Name Amount] [Bea 18] [Carl 77] [Olga 2000] [Yusuf 3.25] [Total 2098.25]]"),
			result: func() string {
				book, err := excelize.OpenFile(saved)
				if err != nil {
					return err.Error()
				}
				defer book.Close()
				cells, _ := book.GetRows(book.GetSheetName(0)) // a fault shows as no rows
				return fmt.Sprint(cells)
			},
		}
	},
	do: func(p person, values map[string]string) {
		p.click("OK")
		p.awaitWindow("sales.csv - ")
		closeTip(p)
		p.click("Data")
		p.click("Sort Ascending")
		p.click("491.17")
		p.types(values["amount"] + "\n")
		p.clickField("Name Box")
		p.types("A6\n")
		p.types("Total\t=SUM(B2:B5)\n")
		p.press("ctrl+shift+s")
		p.awaitWindow("Save")
		p.press("ctrl+a")
		p.types(values["file"])
		p.press("Return")
		p.awaitWindow("Confirm File Format")
		p.press("Return")
		p.awaitWindow(filepath.Base(values["file"]))
	},
}

var writerJob = job{
	name: "Writer", window: "Untitled 1",
	begin: func(d *desk, other bool) task {
		d.startOffice("--writer")
		saved, name := d.path(pick(other, "letter.odt", "reply 2.odt")), pick(other, "Ms Miller", "Dr Öztürk")
		return task{values: map[string]string{"file": saved, "name": name}, want: "Dear " + name + ",Thank you for your order.", result: func() string {
			archive, err := zip.OpenReader(saved)
			if err != nil {
				return err.Error()
			}
			defer archive.Close()
			content, _ := fs.ReadFile(archive, "content.xml") // a fault shows as no text
			return regexp.MustCompile(`<[^>]*>|\n`).ReplaceAllString(string(content), "")
		}}
	},
	do: func(p person, values map[string]string) {
		closeTip(p)
		p.types("Dear Mr Smith,\nThank you for your order.\n")
		p.press("ctrl+h")
		p.awaitWindow("Find and Replace")
		p.types("Mr Smith")
		p.clickField("Replace")
		p.types(values["name"])
		p.click("Replace All")
		p.click("Close")
		p.press("ctrl+s")
		p.awaitWindow("Save")
		p.press("ctrl+a")
		p.types(values["file"])
		p.press("Return")
		p.awaitWindow(filepath.Base(values["file"]))
	},
}

var firefoxJob = job{
	name: "Firefox", window: "Expense claim",
	begin: func(d *desk, other bool) task {
		claims := make(chan string, 8)
		site := claimServer(d.test, claims)
		profile := filepath.Dir(d.write("firefox/user.js", pick(d.fresh, usedFirefox, "")))
		d.screen.Start("firefox-esr", "--profile", profile, site.URL)
		name, receipt := pick(other, "Zoe Miller", "Jörg Ångström"), pick(other, "taxi 23.50", "hotel 120")
		var got []string
		return task{
			values: map[string]string{"name": name, "receipt": d.write(pick(other, "receipt.txt", "bill 7.txt"), receipt)},
			want:   fmt.Sprintf(`[%q "Taxi\r\nto Bonn" "on" %q]`, name, receipt),
			result: func() string {
				for len(claims) > 0 {
					got = append(got, <-claims)
				}
				return fmt.Sprint(got)
			},
		}
	},
	do: func(p person, values map[string]string) {
		p.clickField("Your name")
		p.types(values["name"] + "\tTaxi\nto Bonn")
		p.click("Pay this week")
		p.click("Browse…")
		p.awaitWindow("File Upload")
		p.press("ctrl+l")
		p.types(values["receipt"])
		p.press("Return")
		p.click("Send claim")
		p.awaitWindow("Claim received")
	},
}

var thunarJob = job{
	name: "Thunar", window: "inbox",
	begin: func(d *desk, other bool) task {
		d.write("inbox/scanned.txt", "invoice")
		d.write("inbox/notes.txt", "notes")
		want := "[Invoices/Miller.txt=invoice notes.txt=notes]"
		if other {
			d.write("inbox/agenda.txt", "agenda")
			want = "[Paid bills/Baker.txt=invoice agenda.txt=agenda notes.txt=notes]"
		}
		d.screen.Start("thunar", d.path("inbox"))
		values := map[string]string{"folder": pick(other, "Invoices", "Paid bills"), "name": pick(other, "Miller.txt", "Baker.txt")}
		return task{values: values, want: want, result: func() string {
			var files []string
			inbox := os.DirFS(d.path("inbox"))
			_ = fs.WalkDir(inbox, ".", func(path string, _ fs.DirEntry, _ error) error {
				if content, err := fs.ReadFile(inbox, path); err == nil {
					files = append(files, path+"="+string(content))
				}
				return nil
			})
			return fmt.Sprint(files)
		}}
	},
	do: func(p person, values map[string]string) {
		p.press("ctrl+shift+n")
		p.awaitWindow("Create New Folder")
		p.types(values["folder"])
		p.press("Return")
		p.click("scanned.txt")
		p.press("F2")
		p.awaitWindow("Rename")
		p.press("ctrl+a")
		p.types(values["name"])
		p.press("Return")
		p.click(values["name"])
		p.press("ctrl+x")
		p.doubleClick(values["folder"])
		p.awaitWindow(values["folder"])
		p.press("ctrl+v")
	},
}

var terminalJob = job{
	name: "Terminal", window: "Terminal",
	begin: func(d *desk, other bool) task {
		d.screen.Start("xfce4-terminal", "--disable-server", "--working-directory", d.home)
		count := pick(other, "200", "35")
		return task{values: map[string]string{"count": count}, want: count + "\n", result: func() string {
			content, _ := os.ReadFile(d.path("count.txt")) // a missing file shows as no text
			return string(content)
		}}
	},
	do: func(p person, values map[string]string) {
		p.types("seq -f 'line %g' " + values["count"] + " | tee lines.txt\n")
		p.types("wc -l < lines.txt > count.txt\n")
	},
}
