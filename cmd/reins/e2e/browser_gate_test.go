package e2e

import (
	"context"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestAllThatActivatesInTheBrowserWaitsBehindTheRing(t *testing.T) {
	t.Parallel()
	d, site := unservedDesk(t, "ring_delay: 10m"), newWidgetSite(t)
	v := visitor{t, overStdio(t, d.Serve(), "--allow", site.scopes()), site}
	for _, call := range []struct{ page, args string }{
		{"form.html", `"fill","name":"City","text":"Rome\n"`},
		{"form.html", `"fill","name":"I agree","text":"true"`},
		{"form.html", `"key","name":"Place order","keys":"space"`},
		{"bare.html", `"drag","name":"Parcel","to":{"name":"Bin"}`},
		{"asking.html", `"dialog","accept":true`},
	} {
		v.open(call.page)
		ctx, cancel := context.WithCancel(t.Context())
		told := v.client.begin(ctx, "browser", `{"action":`+call.args+`}`)
		rig.Eventually(t, "the ring", func() bool { return d.screen.HasRing(d.screen.Pointer()) })
		d.screen.Shot("browser-ring-" + call.page)
		cancel()
		<-told
		rig.Eventually(t, "the ring to go", func() bool { return !d.screen.HasRing(d.screen.Pointer()) })
		lacks(t, v.do("read", nil), "checked")
		v.received()
	}
	// Moving to a field is no activation.
	v.open("form.html")
	v.do("fill", fields("City", "Rome", "Country", "Guinea"))

	// But it waits at the gate while the person holds a key.
	v.open("bare.html")
	d.person.Down(rig.Shift)
	told := v.client.begin(t.Context(), "browser", `{"action":"fill","name":"Search","text":"q"}`)
	d.Await(latestTask(t, d.Reins).ID, store.RunHeld)
	v.received()
	d.person.Up(rig.Shift)
	rig.Contains(t, <-told, `"Search" = "q"`)
	v.received("key q")

	v.open("dashboard.html")
	v.refused("fill", args{"name": "Answer", "text": "yes"}, "dashboard")
	v.refused("key", args{"keys": "tab"}, "dashboard")
}

func TestABrowserSessionIsExportedByNamesAndReplays(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	v, d := newVisitor(t)
	page := v.open("form.html")
	v.do("fill", args{"fields": []args{{"ref": refBefore(t, page, `textbox "City"`), "text": "Rome"}, {"name": "I agree", "text": "true"}}})
	v.do("click", args{"ref": refBefore(t, page, `button "Place order"`)})
	_, fromBob, _ := strings.Cut(v.open("bare.html"), "Bob")
	v.do("click", args{"ref": refBefore(t, fromBob, `button "Delete"`)})
	want := []string{"city=Rome&country=France&delivery=&email=&first=&last=old&notes=&phone=&street=&terms=on", "click Bob"}
	v.received(want...)
	id := latestTask(t, d.Reins).ID
	rig.Must(t, v.client.Close())
	d.Await(id, store.RunFinished)

	script := d.CLI("export", id).Succeed()
	lacks(t, script, "ref:")
	d.CLI("run", "--script", rig.WriteFile(t, "again.yaml", script), "--allow", v.site.scopes()).Succeed()
	v.received(want...)
}
