package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
	"reins/tools/document"
)

// pdfs keeps the PDFs that the browser's frames show, as its viewer tells nothing of them. Each is taken
// as it comes in: one that answered a form, or a link that works once, could not be fetched again.
type pdfs struct {
	browser   devtools.Session
	downloads *downloads

	mu      sync.Mutex
	byFrame map[cdp.FrameID]*pdf
}

type pdf struct {
	address string
	// data is dropped once text has been made of it. Both belong to the call under way.
	data []byte
	text string
}

func (p *pdfs) watch() {
	devtools.Send(p.browser, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{
		{ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse},
	}})
}

func (p *pdfs) handle(event devtools.Event) {
	devtools.On(event, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		header := http.Header{}
		for _, entry := range e.ResponseHeaders {
			header.Add(entry.Name, strings.ToLower(entry.Value))
		}
		proceed := func() {
			devtools.Send(p.browser, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		}
		isShown := strings.HasPrefix(header.Get("Content-Type"), "application/pdf") && !strings.HasPrefix(header.Get("Content-Disposition"), "attachment")
		if !isShown || e.ResponseStatusCode != http.StatusOK {
			proceed()
			return
		}
		size, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64) // it need not be told
		go func() {
			defer proceed()
			p.keep(e.FrameID, p.receive(e, size))
		}()
	})
}

func (p *pdfs) receive(e fetch.EventRequestPaused, size int64) *pdf {
	received := &pdf{address: e.Request.URL}
	if size > document.MaxBytes {
		received.text = unreadable(document.ErrTooLarge)
		return received
	}
	body, err := devtools.Call(context.Background(), p.browser, fetch.GetResponseBody, fetch.GetResponseBodyParams{RequestID: e.RequestID})
	if err != nil {
		received.text = unreadable(err)
		return received
	}
	received.data = body.Body
	name := "document"
	if address, err := url.Parse(e.Request.URL); err == nil && address.Path != "/" {
		name = strings.TrimSuffix(path.Base(address.Path), ".pdf")
	}
	p.downloads.offer(name+".pdf", body.Body)
	return received
}

func unreadable(why error) string {
	return fmt.Sprintf("[This is a PDF, whose text cannot be read: %v]", why)
}

func (p *pdfs) keep(frame cdp.FrameID, shown *pdf) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byFrame == nil {
		p.byFrame = map[cdp.FrameID]*pdf{}
	}
	p.byFrame[frame] = shown
}

// shownBy returns nil unless the document is a PDF that is known.
func (p *pdfs) shownBy(d *outline.Document) *pdf {
	p.mu.Lock()
	defer p.mu.Unlock()
	address, _, _ := strings.Cut(d.URL, "#")
	if shown := p.byFrame[cdp.FrameID(d.Frame)]; shown != nil && shown.address == address {
		return shown
	}
	return nil
}

// showPDF puts a PDF's text in the place of its viewer. It leaves any other document as it is.
func (s *step) showPDF(ctx context.Context, d *outline.Document) {
	shown := s.chrome.pdfs.shownBy(d)
	if shown == nil && !strings.HasPrefix(d.URL, "blob:") {
		return
	}
	root, err := s.tab.element(ctx, d.Root)
	if err != nil {
		return
	}
	// The same address may answer with a page the next time.
	if isPDF, _ := query[bool](ctx, root, "isPDF"); !isPDF {
		return
	}
	if shown == nil {
		shown = &pdf{}
		shown.address, _, _ = strings.Cut(d.URL, "#")
		if shown.data, err = query[[]byte](ctx, root, "ownBytes"); err != nil {
			shown.text = unreadable(err)
		}
		s.chrome.pdfs.keep(cdp.FrameID(d.Frame), shown)
		s.chrome.downloads.offer("document.pdf", shown.data)
	}
	if shown.text == "" {
		text, err := document.Text(ctx, s.env, "document.pdf", shown.data)
		if err != nil {
			d.ShowText(unreadable(err))
			return
		}
		shown.text, shown.data = text, nil
	}
	d.ShowText(shown.text)
}
