package e2e

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func numbers(b *testing.B, list string) (s rig.Samples) {
	for text := range strings.SplitSeq(list, ",") {
		n, err := strconv.ParseFloat(text, 64)
		rig.Must(b, err)
		s = append(s, n)
	}
	return s
}

// seedHistory fills a home's log with ended tasks. Each has a step for each output, which is given the task's number.
func seedHistory(b testing.TB, r *rig.Reins, tasks int, outputs ...string) {
	rig.Must(b, r.Home.Create())
	log, err := store.Open(b.Context(), r.Home.Path("reins.db"), store.Options{})
	rig.Must(b, err)
	for i := range tasks {
		id := fmt.Sprint("old", i)
		rig.Must(b, log.CreateTask(store.Task{ID: id, Title: fmt.Sprint("Enter invoice ", i), Desktop: "main", CreatedAt: time.Now()}, []byte("{}"), ""))
		source := store.Source{TaskID: id, Run: 1}
		for n, output := range outputs {
			step := store.Step{N: n + 1, Run: 1, Tool: "read_file", Summary: "Read a file", Status: store.StepOK, Output: fmt.Sprintf("Receipt #%d. %s", i, output)}
			rig.Must(b, errors.Join(log.StartStep(source, &step, nil), log.FinishStep(source, step, nil)))
		}
		rig.Must(b, log.FinishRun(source, store.Ending{Outcome: store.Outcome{Status: store.Completed}}))
	}
	rig.Must(b, log.Close())
}

// whenShown is an expression for the page's own clock at the moment that a condition holds.
func whenShown(condition string) string {
	return `new Promise((done) => { const look = () => (` + condition + `) && done(performance.now());
		new MutationObserver(look).observe(document, {subtree: true, childList: true}); look(); })`
}

// BenchmarkDashboard uses headless Chromium, with 10,000 tasks in the history.
func BenchmarkDashboard(b *testing.B) {
	d := unservedDesk(b, "")
	seedHistory(b, d.Reins, 10_000)
	page := d.Serve().Browse("")

	b.Run("open-history", func(b *testing.B) {
		var opened, searched rig.Samples
		for i := range 20 {
			page.Do(chromedp.Reload())
			opened = append(opened, numbers(b, page.Eval(whenShown(`$("#history").children.length === 50`)))...)
			searched = append(searched, numbers(b, page.Eval(fmt.Sprintf(`(async (began) => { $("#search").value = "invoice %d"; $("#search").oninput();
				return await %s - began; })(performance.now())`, 1000+i, whenShown(`$("#history").children.length === 1`))))...)
		}
		b.ReportMetric(opened.Percentile(50), "ms-from-navigation")
		b.ReportMetric(searched.Percentile(50), "ms-to-search")
	})

	b.Run("event-to-page", func(b *testing.B) {
		id := d.Script(longWait)
		page.Eval(`location.hash = "` + id + `"`)
		page.Shows("#caption", "Wait")
		page.Eval(`(window.changes = [], new MutationObserver(() => changes.push(performance.timeOrigin + performance.now())).observe($("#now-status"), {childList: true}))`)
		for i := range 100 {
			d.Control(id, []string{"pause", "resume"}[i%2])
			time.Sleep(time.Duration(60+i%17) * time.Millisecond)
		}
		var took rig.Samples
		events := d.Events(id, "")
		for i, shown := range numbers(b, page.Eval(`changes.join()`)) {
			took = append(took, shown-float64(events[len(events)-100+i].At.UnixMicro())/1000)
		}
		took.Report(b, "ms")
		d.StopAll()
	})

	b.Run("10000-steps", func(b *testing.B) {
		var steps []string
		for i := range 1000 {
			steps = append(append(steps, fmt.Sprintf("move: {x: %d, y: 100}", i)), slices.Repeat([]string{"wait: {ms: 0}"}, 9)...)
		}
		id := d.Complete(steps...).ID
		b.ReportMetric(numbers(b, page.Eval(`(async (began) => { location.hash = "`+id+`"; return await `+whenShown(`$("#place").textContent.startsWith("1000")`)+` - began; })(performance.now())`))[0], "ms-to-open")
		for name, move := range map[string]string{"scroll": `$("#timeline").scrollTop = 150 * i`, "scrub": `$("#scrubber").value = 33 * i; $("#scrubber").oninput()`} {
			numbers(b, page.Eval(`(async () => { const gaps = []; let last = await new Promise(requestAnimationFrame);
				for (let i = 0; i < 300; i++) { `+move+`; const now = await new Promise(requestAnimationFrame); gaps.push(now - last); last = now; }
				return gaps.join(); })()`)).Report(b, "ms-a-frame-"+name)
		}
	})
}

// BenchmarkStalledSubscribers times a busy run beside subscribers that have
// stopped reading, as a ratio to the same run without them.
func BenchmarkStalledSubscribers(b *testing.B) {
	d := newDesk(b)
	steps := slices.Repeat([]string{"wait: {ms: 0}"}, 10_000)
	run := func() time.Duration {
		id := d.Script(steps...)
		d.Ended(id, "completed")
		return d.Await(id, store.RunFinished).When.Sub(d.Await(id, store.RunStarted).When)
	}
	alone := run()
	d.stallSubscribers(b, 20)
	time.Sleep(2 * time.Second) // until the past has filled their buffers
	b.ReportMetric(float64(run())/float64(alone), "x-without")
}

// stallSubscribers opens event streams that nobody reads.
func (d desk) stallSubscribers(t testing.TB, count int) {
	host := strings.TrimPrefix(d.Info.URL, "http://")
	for range count {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
		rig.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "GET /api/events?after=0 HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n", host, d.Info.Token)
	}
}
