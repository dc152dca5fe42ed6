package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"

	"reins/control"
	"reins/control/proc"
	"reins/tools"
	"reins/tools/browser/devtools"
)

// downloadWait is how long a download gets to start, and after that to go on when it has stalled.
const downloadWait = 15 * time.Second

// downloads lets the browser download only during a call that has a place for the file, and then only into a folder of its own.
type downloads struct {
	world   proc.Files
	browser devtools.Session
	folder  string
	notices *notices

	mu sync.Mutex
	// attended says that a call is under way, and wanted that it has a place for a file.
	attended, wanted bool
	first            download // of the call under way
}

// download is zero until it has begun.
type download struct {
	// id is also its file's name in the folder.
	id, name string
	bytes    int64
	state    cdpbrowser.DownloadProgressState
}

func (d *downloads) setBehavior(behavior cdpbrowser.SetDownloadBehaviorBehavior) {
	devtools.Send(d.browser, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: behavior, DownloadPath: d.folder, EventsEnabled: new(true)})
}

func (d *downloads) watch() { d.setBehavior(cdpbrowser.SetDownloadBehaviorBehaviorDeny) }

// expect begins a call. wanted says that it has a place for a download.
func (d *downloads) expect(wanted bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.attended, d.wanted, d.first = true, wanted, download{}
	if wanted {
		d.setBehavior(cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName)
	}
}

// refuse ends a call, and drops what is left of its download.
func (d *downloads) refuse() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.attended = false
	if !d.wanted {
		return
	}
	d.wanted = false
	d.setBehavior(cdpbrowser.SetDownloadBehaviorBehaviorDeny)
	if d.first.state == cdpbrowser.DownloadProgressStateInProgress {
		d.cancel(d.first.id)
	}
	_ = d.world.RemoveAll(d.folder) // at worst it ends with the browser
}

func (d *downloads) cancel(id string) {
	devtools.Send(d.browser, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: id})
}

func (d *downloads) handle(event devtools.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	devtools.On(event, cdpbrowser.DownloadWillBegin, func(e cdpbrowser.EventDownloadWillBegin) {
		if d.first.id != "" || !d.attended {
			d.notices.add("The download of %s was refused: a call saves one file, and needs save_to.", tools.Quote(e.SuggestedFilename))
			d.cancel(e.GUID)
			return
		}
		d.first = download{id: e.GUID, name: e.SuggestedFilename, state: cdpbrowser.DownloadProgressStateInProgress}
	})
	devtools.On(event, cdpbrowser.DownloadProgress, func(e cdpbrowser.EventDownloadProgress) {
		if e.GUID == d.first.id {
			d.first.bytes, d.first.state = int64(e.ReceivedBytes), e.State
		}
	})
}

// offer takes a file that the browser shows and does not download, such as a PDF, if the call wants one.
func (d *downloads) offer(name string, data []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.wanted || d.first.id != "" {
		return
	}
	d.first = download{id: "shown", name: name, bytes: int64(len(data)), state: cdpbrowser.DownloadProgressStateCompleted}
	if d.world.MkdirAll(d.folder, 0o700) != nil || d.world.WriteFile(filepath.Join(d.folder, d.first.id), data, 0o600) != nil {
		d.first.state = cdpbrowser.DownloadProgressStateCanceled
	}
}

func (d *downloads) current() download {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.first
}

func (d *downloads) awaitStart(ctx context.Context) error {
	control.ExtendClocks(ctx, downloadWait)
	return poll(ctx, downloadWait, eventPoll, func() error {
		if d.current().id == "" {
			return notYet{fmt.Errorf("no download began within %s, so nothing was saved", downloadWait)}
		}
		return nil
	})
}

// awaitEnd waits for as long as bytes keep coming.
func (d *downloads) awaitEnd(ctx context.Context) (now download, err error) {
	for now = d.current(); now.state == cdpbrowser.DownloadProgressStateInProgress && err == nil; {
		before := now
		control.ResetClocks(ctx)
		err = poll(ctx, downloadWait, eventPoll, func() error {
			if now = d.current(); now == before {
				return notYet{fmt.Errorf("the download stalled after %d bytes, so nothing was saved", now.bytes)}
			}
			return nil
		})
	}
	if err == nil && now.state != cdpbrowser.DownloadProgressStateCompleted {
		err = fmt.Errorf("the download of %s failed, so nothing was saved", tools.Quote(now.name))
	}
	return now, err
}

// clickOrDownload refuses to click a link that says it is a download, unless the call has a place for the file.
func (s *step) clickOrDownload(ctx context.Context, el *element, b browse) error {
	if b.SaveTo == "" && el.node.Tag == "a" && el.node.Has("download") {
		return problem("is a download: give save_to, a new file or a folder")
	}
	if el.node.Tag == "select" {
		s.chrome.notices.add("To choose from this list, use fill with the option's text.")
	}
	return s.click(ctx, el, input.MouseButton(cmp.Or(b.Button, "left")), b.Count)
}

// finishDownload saves the download that the step has started. Without save_to, having started one is a failure.
func (s *step) finishDownload(ctx context.Context, b browse) error {
	d := s.chrome.downloads
	switch begun := d.current(); {
	case b.SaveTo == "" && begun.id == "":
		return nil
	case b.SaveTo == "":
		return fmt.Errorf("that started a download of %s, which was not saved: do it again with save_to, a new file or a folder", tools.Quote(begun.name))
	case begun.id == "" && s.tab.dialogs.asking() != nil:
		return errors.New("nothing was saved, as the page asks something first: answer with the action dialog, and give save_to there")
	}
	if err := d.awaitStart(ctx); err != nil {
		return err
	}
	done, err := d.awaitEnd(ctx)
	if err != nil {
		return err
	}
	path, err := b.download().CopyFrom(ctx, s.env, filepath.Join(d.folder, done.id), done.name)
	if err == nil {
		s.chrome.notices.add("Saved %d bytes to %s.", done.bytes, path)
	}
	return err
}
