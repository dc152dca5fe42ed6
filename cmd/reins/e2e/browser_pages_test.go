package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

// visit runs each part in one browser, which takes longer to start than they take to run.
func (v visitor) visit(t *testing.T, parts map[string]func(visitor)) {
	for name, part := range parts {
		t.Run(name, func(t *testing.T) {
			v.site.take()
			part(visitor{t, v.client, v.site})
		})
	}
}

func TestTheBrowserFillsEveryKindOfField(t *testing.T) {
	t.Parallel()
	v, d := newVisitor(t)
	v.visit(t, map[string]func(visitor){
		"ten fields in two calls": func(v visitor) {
			v.open("form.html", `combobox "Country" = "France"`, `button "Place order"`)
			lacks(v.t, v.do("fill", fields(tenFields...), `"Country" = "Guinea"`, `"I agree" checked`), "Place order")
			v.click("Place order", "Received")
			v.received(tenFieldsSent)
		},
		"the awkward ones": func(v visitor) {
			v.open("fields.html", `= "a   b"`)
			v.refused("fill", args{"name": "Day", "text": "31/12/2024"}, "2024-12-31", `still holds "2020-01-02"`)
			v.refused("fill", args{"name": "Code", "text": "12345\n"}, `now holds "123"`)
			v.refused("fill", args{"name": "Cents", "text": "3.5"}, `now holds "35"`)
			v.refused("fill", fields("Cents", "12.50", "Code", "1"), `"Cents" now holds "1250"`)
			v.refused("fill", args{"name": "Volume", "text": "11"}, "from 0 to 10")
			v.do("key", args{"name": "Email", "text": "nobody"}, `= "nobody"`)
			v.click("Sign in", "did not send the form", "Email")
			v.do("fill", args{"name": "Password", "text": "hunter2-hunter2"}, "filled")
			lacks(v.t, v.click("Show")+v.do("read", nil), "hunter2", "redacted")
			v.do("fill", fields("Time", "14:30", "Volume", "7", "Accept the terms and conditions of sale", "true", "Newsletter", "yes", "Size", "Large",
				"Toppings", "Ham\nLeek", "Phone", "5551234567", "Spaced", "", "Email", "", "Tea", "true",
				"Land", "Canada", "Province", "Ontario", "Nickname", "Ziggy\n"), "Received")
			v.received("cents=1250&code=1&day=2020-01-02&drink=tea&land=Canada&nick=Ziggy&password=hunter2-hunter2&phone=(555) 123-4567&province=Ontario" +
				"&removed=on&size=l&spaced=&styled=on&time=14:30&toppings=Ham&toppings=Leek&volume=7")
			logged, err := json.Marshal(d.Task(latestTask(t, d.Reins).ID))
			rig.Must(v.t, err)
			lacks(v.t, string(logged), "hunter2")
		},
	})
}

func TestTheBrowserWorksWidgetLibraries(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	v, _ := newVisitor(t)
	v.visit(t, map[string]func(visitor){
		"React": func(v visitor) {
			v.open("react.html", `clickable "Save"`)
			v.do("fill", fields("Name", "Ada", "Born", "1815-12-10", "Plan", "Pro", "News", "true"))
			v.click("Save")
			v.received(`{"name":"Ada","born":"1815-12-10","plan":"Pro","news":true}`)
		},
		"a list that reuses its rows": func(v visitor) {
			page := v.open("list.html", `eggs [2] button "Remove"`, "~~$20~~ $15 for 10^2", "4. four", "\n| c | d\nTotal | | 9", `"2" current`)
			v.do("click", args{"ref": 1}, "- milk")
			v.refused("click", args{"ref": 1}, "no element 1")
			v.do("click", args{"ref": 2}, "- eggs")
			v.click("Next page")
			v.refused("click", args{"ref": 3}, "no element 3")
			v.do("click", args{"ref": refBefore(v.t, page, `clickable <span class="icon star">`)})
			v.received("removed milk", "removed eggs", "icon star")
		},
		"jQuery UI": func(v visitor) {
			v.open("jquery.html")
			v.do("fill", args{"name": "Language", "text": "Ja"}, "JavaScript")
			v.click("JavaScript", `= "JavaScript"`)
			v.click("Day", "March")
			v.click("15")
			v.do("fill", args{"name": "Speed", "text": "Fast"})
			v.do("drag", args{"name": "One", "to": args{"name": "Three"}})
			v.click("Save", "This cannot be undone.")
			v.refused("click", args{"name": "Two"}, "is covered")
			v.click("Confirm")
			v.received("JavaScript,03/15/2024,Fast,Two,Three,One")
		},
		"Quill": func(v visitor) {
			v.open("quill.html", `= "Old text\nand more"`)
			v.do("fill", args{"name": "Your message", "text": "Dear <Ann>\nHello"})
			v.do("key", args{"keys": "ctrl+a"})
			v.click("bold")
			v.click("Post")
			v.received("<p><strong>Dear &lt;Ann&gt;</strong></p><p><strong>Hello</strong></p>")
		},
		"Shoelace": func(v visitor) {
			v.open("shoelace.html")
			v.do("wait", args{"text": "Pet", "ms": 40_000}) // it comes in hundreds of files
			v.do("fill", fields("Pet", "Rex", "Kind", "Dog", "Tame", "true", "Age", "Old"))
			v.click("Adopt", "Received")
			v.received("age=old&kind=dog&pet=Rex&tame=on")
		},
	})
}

func TestTheBrowserUsesAllThatAPersonCan(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	v, _ := newVisitor(t)
	v.visit(t, map[string]func(visitor){
		"bare elements": func(v visitor) {
			page := v.open("bare.html", `clickable "scripted"`, `clickable "pointed"`, `clickable "tabbed"`, `link "bare link"`, "Far below")
			lacks(v.t, page, "Kettles", "folded away", "collapsed away")
			lacks(v.t, v.click("scripted", "(answered)"), "Far below")
			v.click("plain", "Nothing changed")
			v.do("click", args{"ref": refBefore(v.t, page, `clickable <span class="trash">`)})
			candidates := v.refused("click", args{"name": "Delete"}, `in "Ann Delete"`)
			v.do("click", args{"ref": refBefore(v.t, candidates, `button "Delete" in "Bob`)})
			v.do("hover", args{"name": "Products"}, "+ Kettles")
			v.click("Kettles")
			v.do("scroll", args{"name": "Row 1", "dy": 500}, "+ Row 20")
			v.do("drag", args{"name": "Parcel", "to": args{"name": "Bin"}})
			v.do("key", args{"name": "Search", "keys": "ctrl+k"})
			v.click("Far below")
			v.received("click scripted", "click plain", "click trash", "click Bob", "click Kettles", "dropped parcel", "key ctrl+Control", "key ctrl+k", "click Far below")
		},
		"frames, pop-ups and dialogs": func(v visitor) {
			v.open("frames.html", `button "Slotted"`, `button "Send Near"`, `button "Send Far"`)
			v.click("Slotted")
			v.do("fill", fields("Near field", "one", "Far field", "two"))
			v.do("fill", fields("Boxed", "in", "Ticked", "true"), `"Boxed" = "in"`, `"Ticked" checked`)
			v.click("Send Near", "Sent")
			v.click("Send Far", "Sent")
			v.click("Log in", "Welcome", "tab 2 of 2", "Allow")
			v.click("Allow", "tab 1 of 1")
			v.click("Save", "alert", "Saved")
			v.click("Remove", "confirm", "Really?")
			v.refused("click", args{"name": "Save"}, "Really?")
			v.do("dialog", args{"accept": false})
			v.click("Rename", "prompt", "draft")
			v.do("dialog", args{"accept": true, "text": `"); alert("x`})
			v.received("shadow", "Send Near one", "Send Far two", "allowed", "alerted", "confirmed false", `named "); alert("x`)
		},
		"a page that moves": func(v visitor) {
			v.open("tricky.html")
			v.click("Shifted")
			v.do("fill", args{"name": "Coupon", "text": "x"})
			v.click("Pushed")
			v.refused("click", args{"name": "Ambushed"}, `covered by "Subscribe"`)
			v.received("click Shifted", "click Pushed")
		},
		"a long page": func(v visitor) {
			lacks(v.t, v.do("navigate", args{"url": v.site.URL + "/long"}, "offset"), "Paragraph 499")
			lacks(v.t, v.do("find", args{"text": "paragraph 499 has bold"}, `link "link 499"`), "Paragraph 400")
			v.do("wait", args{"text": "link 499"})
			v.refused("wait", args{"text": "Article", "gone": true, "ms": 1}, "still on the page")
		},
	})
}

func TestTheBrowserMovesFilesUnderTheirScopes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	v, d := newVisitor(t, "files:"+dir)
	put(t, in("receipt.txt"), "paid")
	put(t, in("me.png"), "face")
	v.open("files.html")
	v.refused("fill", args{"name": "Receipt", "text": in("receipt.txt")}, "use upload")
	v.refused("upload", args{"name": "Receipt", "path": d.Home.Path("daemon.json")}, "reins's own folder")
	v.do("upload", args{"name": "Receipt", "path": in("receipt.txt")}, `= "receipt.txt"`)
	v.click("Add a photo", "use upload")
	v.do("upload", args{"name": "Add a photo", "path": in("me.png")})
	v.click("Send")
	v.received("photo=me.png:face&receipt=receipt.txt:paid")

	v.open("files.html")
	v.refused("click", args{"name": "Report"}, "report.csv", "save_to")
	v.refused("click", args{"name": "Script"}, "save_to")
	v.refused("click", args{"name": "Report", "save_to": in("receipt.txt")}, "exists already")
	v.do("click", args{"name": "Report", "save_to": in("report.csv")}, "Saved 4 bytes")
	v.do("navigate", args{"url": v.site.URL + "/report.csv", "save_to": dir}, "report (2).csv")
	v.do("click", args{"name": "Invoice", "save_to": in("new/invoice.pdf")}, "Total due: 42")
	for name, want := range map[string]string{"receipt.txt": "paid", "report.csv": "a,b\n", "report (2).csv": "a,b\n", "new/invoice.pdf": invoicePDF} {
		rig.Equal(t, name, rig.ReadFile(in(name)), want)
	}

	elsewhere := filepath.Join(t.TempDir(), "report.csv")
	v.open("files.html")
	for scope, call := range map[string]string{"files:" + elsewhere: `"click","name":"Report","save_to":`, "read:" + elsewhere: `"upload","name":"Receipt","path":`} {
		told := v.client.begin(t.Context(), "browser", `{"action":`+call+`"`+elsewhere+`"}`)
		request := d.Asked(latestTask(t, d.Reins).ID)
		rig.Equal(t, "the scope", string(request.Scope), scope)
		d.Answer(request, hitl.Deny)
		rig.Contains(t, <-told, "denied")
	}
	rig.Missing(t, elsewhere)
}
