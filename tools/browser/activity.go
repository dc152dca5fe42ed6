package browser

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"reins/tools/browser/devtools"
)

// How long each kind of work is waited for.
const (
	// startWait is for a navigation or a window that a page has asked for, which may yet be refused without a word.
	startWait = 500 * time.Millisecond
	// parseWait is for a document whose first bytes have come.
	parseWait = 15 * time.Second
	// loadWait is for a page's pictures and frames.
	loadWait = 2 * time.Second
	// requestWait is for a script's request, which may be a long poll.
	requestWait = 5 * time.Second
	// bodyWait is for the next part of an answer, which the script may never read.
	bodyWait = 250 * time.Millisecond
)

// The keys of work that a tab has only one of.
const (
	startingNavigation = "navigation"
	openingWindow      = "window"
	parsing            = "parsing"
)

// activity follows what a tab is loading.
type activity struct {
	top cdp.FrameID

	mu   sync.Mutex
	work map[string]work
	// status is that of the answer which brought the tab's document.
	status int
}

type work struct{ began, until time.Time }

// request has the few fields of a network event that are of use here.
type request struct {
	ID       string               `json:"requestId"`
	Type     network.ResourceType `json:"type"`
	Frame    cdp.FrameID          `json:"frameId"`
	Response struct {
		Status int `json:"status"`
	} `json:"response"`
}

func onRequest(event devtools.Event, method string, handle func(request)) {
	devtools.On(event, cdp.Event[request]{Method: method}, handle)
}

var awaitedRequests = []network.ResourceType{network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript, network.ResourceTypeStylesheet}

func (a *activity) handle(event devtools.Event) {
	a.handleNetwork(event)
	devtools.On(event, page.WindowOpen, func(page.EventWindowOpen) { a.begin(openingWindow, loadWait) })
	devtools.On(event, page.FrameRequestedNavigation, func(page.EventFrameRequestedNavigation) { a.begin(startingNavigation, startWait) })
	devtools.On(event, page.NavigatedWithinDocument, func(page.EventNavigatedWithinDocument) { a.end(startingNavigation) })
	devtools.On(event, page.FrameStartedLoading, func(e page.EventFrameStartedLoading) {
		a.begin(string(e.FrameID), requestWait)
		a.end(startingNavigation)
	})
	devtools.On(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ID == a.top {
			a.restart()
		}
	})
	devtools.On(event, page.DomContentEventFired, func(page.EventDomContentEventFired) {
		a.limit(string(a.top), loadWait)
		a.end(parsing)
	})
	devtools.On(event, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		a.end(string(e.FrameID))
		if e.FrameID == a.top {
			a.end(parsing)
		}
	})
	devtools.On(event, page.FrameDetached, func(e page.EventFrameDetached) {
		if e.Reason == page.FrameDetachedReasonRemove {
			a.end(string(e.FrameID))
		}
	})
}

func (a *activity) handleNetwork(event devtools.Event) {
	onRequest(event, network.RequestWillBeSent.Method, func(r request) {
		if slices.Contains(awaitedRequests, r.Type) {
			a.begin(r.ID, requestWait)
		}
	})
	onRequest(event, network.ResponseReceived.Method, func(r request) {
		a.limit(r.ID, bodyWait)
		if r.Type == network.ResourceTypeDocument && r.Frame == a.top {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.status = r.Response.Status
		}
	})
	onRequest(event, network.DataReceived.Method, func(r request) { a.limit(r.ID, bodyWait) })
	onRequest(event, network.LoadingFinished.Method, func(r request) { a.end(r.ID) })
	onRequest(event, network.LoadingFailed.Method, func(r request) { a.end(r.ID) })
}

func (a *activity) begin(key string, wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.work == nil {
		a.work = map[string]work{}
	}
	a.work[key] = work{began: time.Now(), until: time.Now().Add(wait)}
}

// limit gives work that has begun a new time to end in.
func (a *activity) limit(key string, wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if w, begun := a.work[key]; begun {
		a.work[key] = work{began: w.began, until: time.Now().Add(wait)}
	}
}

func (a *activity) end(key string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.work, key)
}

// restart is for a new document. The old one's requests will never be reported as ended.
func (a *activity) restart() {
	a.mu.Lock()
	defer a.mu.Unlock()
	loading := work{began: time.Now(), until: time.Now().Add(parseWait)}
	a.work = map[string]work{parsing: loading, string(a.top): loading}
}

// progress is how a tab's loading stands.
type progress struct {
	// parsing says that its document is not whole yet.
	parsing bool
	// loading says that something else is still being waited for.
	loading bool
	// overdue says that something has had its time, and has not come.
	overdue bool
}

// since tells of the work that has begun since a moment.
func (a *activity) since(moment time.Time) (p progress) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(a.work, func(_ string, w work) bool { return w.began.Before(moment) && now.After(w.until) })
	for key, w := range a.work {
		switch {
		case now.After(w.until):
			p.overdue = p.overdue || w.until.Sub(w.began) >= requestWait
		case key == parsing:
			p.parsing = true
		case !w.began.Before(moment):
			p.loading = true
		}
	}
	return p
}

func (a *activity) httpStatus() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.status
}
