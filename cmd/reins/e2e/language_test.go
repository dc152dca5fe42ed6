package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/xuri/excelize/v2"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// inFolder runs a command of reins in a folder.
func inFolder(t *testing.T, r *rig.Reins, folder string, args ...string) *rig.Process {
	command := rig.Command(t, r.Env, rig.Binary, args...)
	command.Dir = folder
	return command.Begin()
}

func workbookText(t *testing.T, path string) string {
	book, err := excelize.OpenFile(path)
	rig.Must(t, err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	rig.Must(t, err)
	text := ""
	for _, row := range rows {
		text += strings.Join(row, ",") + "\n"
	}
	return text
}

func TestValuesAreKeptWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	r, folder := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "got ", r.URL.Query().Get("q")) }))
	defer server.Close()
	run := func(args []string, steps ...string) *rig.Process {
		file := rig.WriteFile(t, "script.yaml", "secrets: [token]\n"+rig.ScriptText(steps...))
		return inFolder(t, r, folder, append([]string{"run", "--script", file, "--allow", "shell,files:.,net,net:" + server.Listener.Addr().String()}, args...)...)
	}
	const text = "a&q=$(touch pwned) {{v}}"
	rig.Must(t, os.WriteFile(filepath.Join(folder, "in.txt"), []byte(text), 0o600))
	run([]string{"--output", "out.csv"},
		"read_file: {path: in.txt, as: v}",
		`shell: {command: 'echo noise >&2; echo "$V"; echo', env: {V: "{{v}}"}, as: echoed}`,
		`web_fetch: {url: "`+server.URL+`/?q={{v}}", as: page}`,
		`shell: {command: 'echo c3dvcmRmaXNoLTk5 | base64 -d', as: token}`,
		`shell: {command: 'printf "%s" "$T" > token.txt; echo "is $T"', env: {T: "{{token}}"}, as: told}`,
		`output: {echoed: "{{echoed}}", page: "{{page}}", told: "{{told}}"}`,
	).Succeed()
	rig.Equal(t, "the output", rig.MustRead(t, filepath.Join(folder, "out.csv")), "echoed,page,told\n\""+text+"\n\",got "+text+",is [secret]\n")
	rig.Equal(t, "the secret that a command got", rig.MustRead(t, filepath.Join(folder, "token.txt")), "swordfish-99")
	rig.Missing(t, filepath.Join(folder, "pwned"))
	for name, content := range rig.MustReadAll(t, r.Home.Path("reins.db*")) {
		rig.Equal(t, "whether "+name+" holds the secret", strings.Contains(content, "swordfish"), false)
	}

	for _, step := range []string{"shell: {command: 'seq 20000 | tee long.txt', as: v}", "read_file: {path: long.txt, as: v}"} {
		cut := run(nil, step, `write_file: {path: copy.txt, content: "{{v}}"}`)
		rig.Equal(t, "exit code", cut.Code(), 1)
		rig.Contains(t, cut.Err.String(), "it is not whole: it is longer than 32 KiB")
	}
	rig.Missing(t, filepath.Join(folder, "copy.txt"))
	refuses(t, run([]string{"--output", "in.csv/x.csv"}, "output: {a: b}"), 2, "there is no folder")
	refuses(t, run([]string{"--output", "out.csv"}, "output: {a: b}"), 2, "never replaces a file")
}

func TestAFileFromBeforeARowsStepsDoesNotMeetItsExpectation(t *testing.T) {
	t.Parallel()
	r, folder := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(folder, "draft"), nil, 0o600))
	script := rig.WriteFile(t, "script.yaml", rig.ScriptText(
		`expect: {file: "{{before}}"}`, `shell: {command: 'eval "$DO"', env: {DO: "{{do}}"}}`, "expect: {file: out, ms: 1500}"))
	rows := rig.WriteFile(t, "rows.csv", "before,do\ndraft,mv draft out\nout,echo again > out\nout,true\n")
	run := inFolder(t, r, folder, "run", "--script", script, "--each", rows, "--allow", "shell,files:.")
	rig.Equal(t, "the exit code", run.Code(), 1)
	rig.Contains(t, run.Out.String()+run.Err.String(), "Row 2 of 3: done", "has not been written since")
}

func TestOneRequestCoversAllBranchesButNotWhereAValueLeads(t *testing.T) {
	t.Parallel()
	r, folder := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir()
	id := r.Submit(agent.Request{Dir: folder, Script: rig.Steps(t,
		"shell: {command: echo a, as: name}",
		`if: {when: {value: "{{name}}", equals: a}, then: [{write_file: {path: "out/{{name}}.txt", content: a}}], else: [{write_file: {path: other.txt, content: b}}]}`,
		"shell: {command: echo ../outside, as: name}",
		`write_file: {path: "out/{{name}}.txt", content: c}`,
	)})
	first := r.Asked(id)
	rig.Equal(t, "the first request", fmt.Sprint(first.Scope, first.Also), fmt.Sprintf("shell[files:%s/out files:%[1]s/other.txt]", folder))
	rig.Contains(t, first.Action, "Otherwise")
	r.Answer(first, hitl.Task)
	second := r.Asked(id)
	rig.Equal(t, "the second", string(second.Scope), "files:"+folder+"/outside.txt")
	r.Answer(second, hitl.Deny)
	r.Ended(id, "stopped/denied")
	rig.Equal(t, "the branch's file", rig.MustRead(t, filepath.Join(folder, "out/a.txt")), "a")
	rig.Missing(t, filepath.Join(folder, "outside.txt"))
}

// holdStep waits, the first time that a value is 3, until its daemon is killed.
const holdStep = `shell: {command: 'if [ "$N" = 3 ] && mkdir held; then sleep 600; fi', env: {N: "{{n}}"}}`

func killWhenHeld(t *testing.T, r *rig.Reins, folder string) {
	rig.Eventually(t, "the step that waits", func() bool { _, err := os.Stat(filepath.Join(folder, "held")); return err == nil })
	r.Daemon.Signal(syscall.SIGKILL)
	r.Daemon.Code()
	r.Serve()
}

func TestAKilledRunGoesOnWithEachOutputRowOnce(t *testing.T) {
	read := map[string]func(*testing.T, string) string{"out.csv": func(t *testing.T, path string) string { return rig.MustRead(t, path) }, "out.xlsx": workbookText}
	for name, read := range read {
		t.Run("rows to "+name, func(t *testing.T) {
			t.Parallel()
			r, folder := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir()
			file := rig.WriteFile(t, "s.yaml", rig.ScriptText(`output: {n: "00{{n}}"}`, holdStep, `if: {when: {value: "{{n}}", equals: "2"}, then: [{output: {n: extra}}]}`))
			id := strings.TrimSpace(inFolder(t, r, folder, "run", "--script", file, "--each", rig.WriteFile(t, "rows.csv", "n\n1\n2\n3\n4\n"), "--output", name, "--allow", "shell", "--detach").Succeed())
			path := filepath.Join(folder, name)
			rig.Eventually(t, "the rows so far", func() bool { return rig.ReadFile(path) != "" && read(t, path) == "n\n001\n002\nextra\n003\n" })
			killWhenHeld(t, r, folder)
			inFolder(t, r, folder, "run", "--continue", id, "--row", "retry", "--output", name, "--allow", "shell").Succeed()
			const want = "n\n001\n002\nextra\n003\n004\n"
			rig.Equal(t, "the file", read(t, path), want)
			rig.Equal(t, "the download", r.HTTP("GET", "/api/tasks/"+id+"/output", "").Body, want)
			inFolder(t, r, folder, "output", id, "copy-"+name).Succeed()
			rig.Equal(t, "the copy", read(t, filepath.Join(folder, "copy-"+name)), want)
			rig.Contains(t, r.CLI("show", id).Succeed(), "4 of 4 rows done")
		})
	}
	t.Run("a loop", func(t *testing.T) {
		t.Parallel()
		r, folder := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir()
		id := r.Submit(agent.Request{Dir: folder, Output: "out.csv", Allow: []string{"shell"}, Script: rig.Steps(t,
			`repeat: {until: {value: "{{n}}", above: 9}, max: 4, steps: [{shell: {command: 'echo >> count; wc -l < count', as: n}}, {`+holdStep+`}, {output: {n: "{{n}}"}}]}`)})
		killWhenHeld(t, r, folder)
		retry := r.CLI("say", id, "--step", "retry", "--allow", "shell")
		rig.Equal(t, "exit code", retry.Code(), 1)
		rig.Contains(t, retry.Err.String(), "its steps have run 4 times")
		rig.Equal(t, "the file", rig.MustRead(t, filepath.Join(folder, "out.csv")), "n\n1\n2\n3\n4\n")
	})
}

func TestAnIfWaitsForAWindowThatIsAboutToOpen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ask := func(condition string) string {
		return "if: {" + condition + ", then: [{output: {answer: 'yes'}}], else: [{output: {answer: 'no'}}]}"
	}
	// The window comes half a second after the program has started, while nothing is at work.
	late := `launch: {command: python3, args: [-c, "import time, tkinter; time.sleep(.5); w = tkinter.Tk(); w.title('Tip'); w.mainloop()"]}`
	task := d.Complete(ask("when: {window: Tip}"), late, ask("when: {window: Tip, gone: true}"), ask("when: {window: Tip}"))
	rig.Equal(t, "the answers", d.HTTP("GET", "/api/tasks/"+task.ID+"/output", "").Body, "answer\nno\nno\nyes\n")

	id := d.Script("expect: {window: Saved, ms: 100}", rig.Type("never"))
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "line 2 (step 1), expect:", `"Saved"`)
	rig.Equal(t, "steps", len(d.Events(id, store.StepStarted)), 1)
}

func TestPagesServersAndTheClipboardHaveValues(t *testing.T) {
	t.Parallel()
	_, entry := mirrorServer(t)
	d := unservedDesk(t, "mcpServers: {Remote: "+entry+"}")
	d.Serve()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>Order R-17</p>") }))
	defer site.Close()
	id := d.Submit(agent.Request{Allow: []string{"input", "launch", "clipboard", "net", "net:" + site.Listener.Addr().String(), "mcp:Remote"}, Script: rig.Steps(t,
		"browser: {action: navigate, url: "+site.URL+"}", "browser: {action: read, as: page}",
		`clipboard: {text: "{{page}}"}`, "clipboard: {as: copy}", `expect: {value: "{{copy}}", contains: Order R-17}`,
		"mcp: {server: Remote, tool: Mirror, as: answer}")})
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "(step 6), mcp:", "the answer holds more than text")
}

func TestAnExportedScriptKeepsItsBranchesAndValues(t *testing.T) {
	t.Parallel()
	r, folder := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir()
	source := rig.WriteFile(t, "s.yaml", "params: {limit: 1}\n"+rig.ScriptText(
		`repeat: {until: {value: "{{n}}", above: "{{limit}}"}, max: 9, steps: [{shell: {command: 'echo >> count; wc -l < count', as: n}}]}`,
		`if: {when: {value: "{{n}}", equals: "2"}, then: [{output: {as: two}}], else: [{output: {as: "{{n}} on {{today}}"}}]}`))
	inFolder(t, r, folder, "run", "--script", source, "--allow", "shell").Succeed()
	exported := r.CLI("export").Succeed()
	rig.Equal(t, "dates in the script", anyDate.FindString(exported), "")
	inFolder(t, r, folder, "run", "--script", rig.WriteFile(t, "again.yaml", exported), "--set", "limit=4", "--allow", "shell", "--output", "out.csv").Succeed()
	rig.Equal(t, "the output", anyDate.ReplaceAllString(rig.MustRead(t, filepath.Join(folder, "out.csv")), "DAY"), "as\n5 on DAY\n")
}

func TestAFleetTasksOutputIsWrittenWhereItWasAskedFor(t *testing.T) {
	t.Parallel()
	bo, folder := desk{Reins: rig.NewHome(t, rig.Environ(t), "")}, t.TempDir()
	_, ann := newPair(t, bo)
	joined(bo.Serve(), t)
	file := rig.WriteFile(t, "s.yaml", rig.ScriptText(`expect: {value: "{{n}}", below: 9}`, `output: {n: "{{n}}"}`))
	first := inFolder(t, ann.Reins, folder, "run", "--on", "bo", "--script", file, "--each", rig.WriteFile(t, "rows.csv", "n\n1\n10\n2\n"), "--output", "out.csv", "--json")
	rig.Equal(t, "exit code", first.Code(), 1)
	rig.Equal(t, "the output", rig.MustRead(t, filepath.Join(folder, "out.csv")), "n\n1\n")
	var task store.Task
	rig.Must(t, json.Unmarshal([]byte(first.Out.String()), &task))
	inFolder(t, ann.Reins, folder, "run", "--continue", task.ID, "--row", "skip", "--output", "out.csv").Succeed()
	rig.Equal(t, "the output", rig.MustRead(t, filepath.Join(folder, "out.csv")), "n\n1\n2\n")

	path := filepath.Join(folder, "worker.csv")
	id := ann.Submit(agent.Request{On: "bo", Output: path, Script: rig.Steps(t, "output: {a: b}")})
	rig.Eventually(t, "the refusal", func() bool { return strings.Contains(ann.Task(id).Detail, "a worker writes no output file") })
	rig.Missing(t, path)
}

// BenchmarkRowsWithOutput shows that a row costs the same in a short table and in a long one.
func BenchmarkRowsWithOutput(b *testing.B) {
	r := rig.NewHome(b, rig.Environ(b), "").Serve()
	file := rig.WriteFile(b, "s.yaml", rig.ScriptText(`if: {when: {value: "{{n}}", above: 0}, then: [{output: {n: "{{n}}", code: "00{{n}}", day: "{{today}}"}}]}`))
	for _, rows := range []int{1000, 10_000} {
		table := rig.WriteFile(b, "rows.csv", "n\n"+numbered("%d", rows))
		for _, name := range []string{"out.csv", "out.xlsx"} {
			b.Run(fmt.Sprint(rows, "/", name), func(b *testing.B) {
				for b.Loop() {
					r.CLI("run", "--script", file, "--each", table, "--output", filepath.Join(b.TempDir(), name)).Succeed()
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*rows), "ms/row")
			})
		}
	}
}

func example(t *testing.T, name string) string {
	path, err := filepath.Abs("../../../docs/examples/" + name)
	rig.Must(t, err)
	return path
}

func TestCheckNeedsNoDaemonAndNoDisplay(t *testing.T) {
	t.Parallel()
	r := rig.NewHome(t, rig.Environ(t), "")
	rig.Contains(t, r.CLI("check", example(t, "invoices.yaml")).Succeed(), `3. If the window "Tip of the Day" is there`, `It takes: limit (default "100"), sheet`)
	refuses(t, r.CLI("check", rig.WriteFile(t, "s.yaml", rig.ScriptText("windows", `type: {text: "{{v}}"}`, "clipboard: {as: v}"))), 2, "s.yaml: line 3 (step 2): {{v}} is used before")
	rows := rig.WriteFile(t, "rows.csv", "file,limit\na,5\nb,\"1,000\"\n")
	refuses(t, r.CLI("check", example(t, "checksums.yaml"), "--each", rows), 2, "for row 2 (line 3 of its file)", "could mean")
	rig.Missing(t, r.Home.Path("reins.db"))
}

func TestTheManualsCronLineRunsTheChecksumsExample(t *testing.T) {
	t.Parallel()
	line := regexp.MustCompile(`(?m)^0 7 \* \* 1-5 (.*)$`).FindStringSubmatch(rig.MustRead(t, "../../../docs/scripts.md"))[1]
	// Cron ends a command at a percent sign, unless a backslash comes before it.
	rig.Equal(t, "bare percent signs", strings.Count(line, "%")-strings.Count(line, `\%`), 0)
	home := rig.ShortTempDir(t)
	for name, content := range map[string]string{"checksums.yaml": rig.MustRead(t, example(t, "checksums.yaml")), "files.csv": "file\n=a b\nlarge\n", "=a b": "abc", "large": strings.Repeat("x", 1_000_001)} {
		rig.Must(t, os.MkdirAll(filepath.Join(home, "chores"), 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(home, "chores", name), []byte(content), 0o600))
	}
	rig.Must(t, os.MkdirAll(filepath.Join(home, ".local/bin"), 0o700))
	rig.Must(t, os.Symlink(rig.Binary, filepath.Join(home, ".local/bin/reins")))
	// All that cron sets, and what keeps the daemon from this machine's own model server and buses.
	env := []string{"HOME=" + home, "LOGNAME=tester", "PATH=/usr/bin:/bin", "SHELL=/bin/sh"}
	for _, entry := range rig.Environ(t) {
		if strings.HasPrefix(entry, "OLLAMA_HOST=") || strings.HasPrefix(entry, "DBUS_") {
			env = append(env, entry)
		}
	}
	t.Cleanup(func() { rig.Command(t, env, rig.Binary, "quit").Begin().Code() })
	job := rig.Command(t, env, "/bin/sh", "-c", strings.ReplaceAll(line, `\%`, "%"))
	job.Dir = home
	rig.Equal(t, "exit code", job.Begin().Code(), 0)
	for _, content := range rig.MustReadAll(t, filepath.Join(home, "chores/sums-*.csv")) {
		rig.Equal(t, "the output", anyDate.ReplaceAllString(content, "DAY"),
			"day,file,bytes,sha256\nDAY,'=a b,3,ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\nDAY,large,1000001,too large\n")
	}
}

var anyDate = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

func TestTheDiaryExampleSavesInMousepad(t *testing.T) {
	t.Parallel()
	d, folder := busDesk(t, image.Pt(1280, 800)), t.TempDir()
	d.Serve()
	inFolder(t, d.Reins, folder, "run", "--script", example(t, "diary.yaml"), "--set", "entry=Grüße", "--allow", "input,launch,files:.").Succeed()
	rig.Equal(t, "the file", anyDate.ReplaceAllString(rig.MustRead(t, filepath.Join(folder, "diary.txt")), "DAY"), "Diary\nDAY: Grüße\n")
}

func TestTheInvoicesExampleReadsCalc(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r, folder, book := rig.NewHome(t, rig.Environ(t), "").Serve(), t.TempDir(), excelize.NewFile()
	for i, row := range [][]any{{"Customer", "Amount"}, {"007", 491.17}, {"Ada", 99.5}} {
		rig.Must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	rig.Must(t, book.SaveAs(filepath.Join(folder, "invoices.xlsx")))
	inFolder(t, r, folder, "run", "--script", example(t, "invoices.yaml"), "--set", "sheet=invoices.xlsx", "--output", "large.xlsx", "--allow", "input,launch", "--desktop", "private").Succeed()
	rig.Equal(t, "the output", workbookText(t, filepath.Join(folder, "large.xlsx")), "customer,amount\n007,491.17\n")
}
