package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/store/changes"
	"reins/ui/wire"
)

// stopwatch has the times of a benchmark's pieces of work, by name.
type stopwatch map[string]rig.Samples

// newStopwatch reports each median when the benchmark ends.
func newStopwatch(b *testing.B) stopwatch {
	w := stopwatch{}
	b.Cleanup(func() {
		for name, took := range w {
			b.ReportMetric(took.Percentile(50), "ms-"+name)
		}
		b.ReportMetric(0, "ns/op")
	})
	return w
}

// time runs work, which returns what the user was told, and checks that for the wanted part.
func (w stopwatch) time(b *testing.B, name, want string, work func() string) {
	b.Helper()
	began, took := time.Now(), w[name]
	told := work()
	took.AddTime(time.Since(began))
	w[name] = took
	rig.Contains(b, told, want)
}

// atSizes runs a benchmark at each size. It gets the number of rounds to take, which is three for the usual size.
func atSizes(b *testing.B, unit string, sizes []int, run func(b *testing.B, size, rounds int)) {
	for i, size := range sizes {
		b.Run(fmt.Sprint(size, "_", unit), func(b *testing.B) { run(b, size, []int{3, 1}[min(i, 1)]) })
	}
}

func viaCLI(r *rig.Reins, args ...string) func() string {
	return func() string { return r.CLI(args...).Succeed() }
}

func viaHTTP(r *rig.Reins, method, path, body string) func() string {
	return func() string { return r.HTTP(method, path, body).Body }
}

// taskOverHTTP runs a task to its end, and returns its last step's output.
func taskOverHTTP(b *testing.B, r *rig.Reins, request agent.Request) func() string {
	return func() string {
		id := r.Submit(request)
		rig.Equal(b, "the outcome", r.Await(id, store.RunFinished).Status, store.Completed)
		finished := r.Events(id, store.StepFinished)
		return finished[len(finished)-1].Step.Output
	}
}

func asJSON[T any](b *testing.B, value T) string {
	data, err := json.Marshal(value)
	rig.Must(b, err)
	return string(data)
}

// tidyCommand edits half of a folder's files, renames a quarter and deletes a quarter.
const tidyCommand = `perl -e 'for (glob "*/*") { /(\d+)$/; if ($1 % 2) { open F, ">>", $_; print F "paid\n" } elsif ($1 % 4) { rename $_, "$_.txt" } else { unlink } }'`

// BenchmarkChanges has a sandbox change each file of a folder. They have 2 kB each, and lie in ten subfolders.
func BenchmarkChanges(b *testing.B) {
	atSizes(b, "files", []int{100, 1000, 10_000}, func(b *testing.B, files, rounds int) {
		r, folder, watch := rig.NewHome(b, rig.Environ(b), "").Serve(), b.TempDir(), newStopwatch(b)
		for n := range files {
			put(b, fmt.Sprintf("%s/%d/%d", folder, n/4%10, n), strings.Repeat(fmt.Sprintf("Invoice %11d\n", n), 100))
		}
		request := agent.Request{Script: rig.Steps(b, commandStep("%s", tidyCommand)), Sandbox: true, Allow: []string{"files:" + folder}, Dir: folder}
		run := func() (id string) {
			watch.time(b, "run", "", func() string { id = r.Submit(request); return r.Await(id, store.RunFinished).Text })
			return id
		}
		paths := files + files/4
		for range rounds {
			id := run()
			watch.time(b, "changes-cli", "+paid", viaCLI(r, "changes", id))
			watch.time(b, "keep-cli", changes.Report{Done: files}.Summary(changes.Kept), viaCLI(r, "keep", id))
			watch.time(b, "undo-cli", changes.Report{Done: paths}.Summary(changes.Undone), viaCLI(r, "undo", id))
			watch.time(b, "discard-cli", changes.Report{Done: files}.Summary(changes.Discarded), viaCLI(r, "discard", run()))

			task := "/api/tasks/" + run()
			watch.time(b, "changes-http", `"renamed"`, viaHTTP(r, http.MethodGet, task+"/changes", ""))
			watch.time(b, "one-diff-http", "+paid", viaHTTP(r, http.MethodGet, task+"/changes/diff?path="+folder+"/0/1", ""))
			watch.time(b, "keep-http", fmt.Sprintf(`"done":%d,`, files), viaHTTP(r, http.MethodPost, task+"/keep", "{}"))
			watch.time(b, "undo-http", fmt.Sprintf(`"done":%d,`, paths), viaHTTP(r, http.MethodPost, task+"/undo", "{}"))
			watch.time(b, "discard-http", fmt.Sprintf(`"done":%d,`, files), viaHTTP(r, http.MethodPost, "/api/tasks/"+run()+"/discard", "{}"))
		}
	})
}

// BenchmarkLongScripts checks a script of varied steps. It then runs one in which every other step gives a row, and exports that task and its output.
func BenchmarkLongScripts(b *testing.B) {
	atSizes(b, "steps", []int{1000, 10_000}, func(b *testing.B, size, rounds int) {
		r, watch := rig.NewHome(b, rig.Environ(b), "").Serve(), newStopwatch(b)
		var varied, rows []string
		for n := range size / 4 {
			varied = append(varied, fmt.Sprintf("click: {window: Ledger, element: {role: button, name: Row %d}}", n), rig.Type(prose(40)), "key: {keys: ctrl+s}", "wait: {for: {window: Saved}}")
		}
		for n := range size / 2 {
			rows = append(rows, "wait: {ms: 0}", fmt.Sprintf("output: {invoice: 'No. %d', city: Köln}", n+1))
		}
		text, last := rig.ScriptText(varied...), fmt.Sprint("No. ", size/2)
		file, draft, rowsFile := rig.WriteFile(b, "long.yaml", text), asJSON(b, wire.ScriptDraft{Text: text}), rig.WriteFile(b, "rows.yaml", rig.ScriptText(rows...))
		for range rounds {
			watch.time(b, "check-cli", "no fault found", viaCLI(r, "check", file))
			watch.time(b, "check-http", fmt.Sprint("Row ", size/4-1), viaHTTP(r, http.MethodPost, "/api/scripts/check", draft))
			watch.time(b, "run-cli", "", viaCLI(r, "run", "--script", rowsFile))
			latest, err := r.Client.Tasks(b.Context(), store.Page{Limit: 1})
			rig.Must(b, err)
			id := latest[0].ID
			watch.time(b, "export-cli", last, viaCLI(r, "export", id))
			watch.time(b, "export-http", last, viaHTTP(r, http.MethodGet, "/api/tasks/"+id+"/export", ""))
			watch.time(b, "page-cli", last, viaCLI(r, "export", id, "--html"))
			watch.time(b, "page-http", last, viaHTTP(r, http.MethodGet, "/api/tasks/"+id+"/export?format=html", ""))
			for format, want := range map[string]string{"csv": last, "xlsx": "sheet1.xml"} {
				saved := filepath.Join(b.TempDir(), "output."+format)
				watch.time(b, format+"-cli", want, func() string { r.CLI("output", id, saved).Succeed(); return rig.MustRead(b, saved) })
				watch.time(b, format+"-http", want, viaHTTP(r, http.MethodGet, "/api/tasks/"+id+"/output?format="+format, ""))
			}
		}
	})
}

// BenchmarkListAndSearch has tasks of ten steps with 500 characters of output each. Its searches read them all.
func BenchmarkListAndSearch(b *testing.B) {
	atSizes(b, "tasks", []int{500, 5000}, func(b *testing.B, tasks, _ int) {
		r, watch := rig.NewHome(b, rig.Environ(b), ""), newStopwatch(b)
		seedHistory(b, r, tasks, slices.Repeat([]string{prose(500)}, 10)...)
		r.Serve()
		for range 5 {
			watch.time(b, "ls-cli", "Enter invoice", viaCLI(r, "ls"))
			watch.time(b, "ls-http", "Enter invoice", viaHTTP(r, http.MethodGet, "/api/tasks", ""))
			watch.time(b, "search-cli", "old0 ", viaCLI(r, "ls", "Receipt", "#0."))
			watch.time(b, "search-http", `"old0"`, viaHTTP(r, http.MethodGet, "/api/tasks?q=Receipt+%230.", ""))
		}
	})
}

// BenchmarkBatch presses keys in one batch that ends with a look.
func BenchmarkBatch(b *testing.B) {
	atSizes(b, "steps", []int{10, 100}, func(b *testing.B, size, rounds int) {
		d, watch := benchDesk(b, 0), newStopwatch(b)
		batch := `{"steps":[` + strings.Join(slices.Repeat([]string{`{"key":{"keys":"a"}}`}, size), ",") + `]}`
		press := func(name, want string, work func() string) {
			for range rounds {
				d.window.Forget()
				watch.time(b, name, want, work)
				rig.Equal(b, "what the window received", d.window.Text(), strings.Repeat("a", size))
			}
		}
		press("cli", "", viaCLI(d.Reins, "run", "--allow", "input", "--script", rig.WriteFile(b, "batch.yaml", rig.ScriptText("batch: "+batch))))
		press("http", "", taskOverHTTP(b, d.Reins, agent.Request{Script: rig.Steps(b, "batch: "+batch), Allow: []string{"input"}}))
		client := overStdio(b, d.Reins, "--allow", "input")
		press("mcp", fmt.Sprintf("All %d steps were done", size), func() string { return client.call("batch", batch) })
	})
}

// BenchmarkDocuments reads the first page of text of a document that has 50 lines to a page, or as many rows. Each read is a new run's.
func BenchmarkDocuments(b *testing.B) {
	atSizes(b, "pages", []int{10, 100}, func(b *testing.B, pages, rounds int) {
		r, folder, watch := rig.NewHome(b, rig.Environ(b), "").Serve(), b.TempDir(), newStopwatch(b)
		var lines strings.Builder
		for n := range 50 * pages {
			fmt.Fprintf(&lines, "Invoice %d,Ada Lovelace,12 Analytical Row,London,%d.50\n", n, n)
		}
		env := rig.Environ(b)
		for _, c := range []struct{ from, format string }{{"txt", "pdf"}, {"txt", "docx"}, {"csv", "xlsx"}} {
			rig.Command(b, env, "soffice", "--headless", "--convert-to", c.format, "--outdir", folder, rig.WriteFile(b, "book."+c.from, lines.String())).Begin().Succeed()
			args, allow := asJSON(b, map[string]string{"path": filepath.Join(folder, "book."+c.format)}), "read:"+folder
			step := "read_file: " + args
			for range rounds {
				watch.time(b, c.format+"-cli", "Invoice 9", viaCLI(r, "run", "--json", "--allow", allow, "--script", rig.WriteFile(b, "read.yaml", rig.ScriptText(step))))
				watch.time(b, c.format+"-http", "Invoice 9", taskOverHTTP(b, r, agent.Request{Script: rig.Steps(b, step), Allow: []string{allow}}))
				client := overStdio(b, r, "--allow", allow)
				watch.time(b, c.format+"-mcp", "Invoice 9", func() string { return client.call("read_file", args) })
				rig.Must(b, client.Close())
			}
		}
	})
}
