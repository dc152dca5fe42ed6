package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func frame(id int, text string) string {
	return fmt.Sprintf("id: %d\ndata: {\"text\":%q}\n\n", id, text)
}

// readAll returns the texts of a stream that the daemon ends, and where to resume it.
func readAll(t *testing.T, stream string) (texts []string, lastID int64) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "after=3&task=a" {
			t.Errorf("the query is %s", r.URL.RawQuery)
		}
		fmt.Fprint(w, stream)
	})
	events, err := c.Events(t.Context(), "a", 3)
	if err != nil {
		t.Fatal(err)
	}
	defer events.Close()
	for {
		event, err := events.Next()
		if errors.Is(err, io.EOF) {
			return texts, events.LastID
		}
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, event.Text)
	}
}

func TestABrokenStreamResumesAfterItsLastWholeEvent(t *testing.T) {
	second := frame(15, "two")
	for cut := range len(second) - 1 {
		texts, lastID := readAll(t, frame(4, "one")+second[:cut])
		if !slices.Equal(texts, []string{"one"}) || lastID != 4 {
			t.Errorf("cut after %q: got %q, and would resume after %d", second[:cut], texts, lastID)
		}
	}
}

func TestHeartbeatsAreSkippedAndANoticeKeepsTheCursor(t *testing.T) {
	const heartbeat, notice = ": open\n\n", "data: {\"text\":\"notice\"}\n\n"
	if texts, lastID := readAll(t, heartbeat+notice); len(texts) != 1 || lastID != 3 {
		t.Errorf("got %q up to %d", texts, lastID)
	}
	texts, lastID := readAll(t, frame(4, "one")+heartbeat+notice)
	if !slices.Equal(texts, []string{"one", "notice"}) || lastID != 4 {
		t.Errorf("got %q up to %d", texts, lastID)
	}
}

func TestAHugeEventAndManyAfterItArriveWhole(t *testing.T) {
	huge := strings.Repeat("x", 6<<20)
	texts, _ := readAll(t, frame(4, huge)+strings.Repeat(frame(5, "small"), 5000))
	if len(texts) != 5001 || texts[0] != huge {
		t.Errorf("got %d events", len(texts))
	}
}

func TestCloseHangsUpWithEventsUnread(t *testing.T) {
	hungUp := make(chan struct{})
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Repeat(frame(4, "unread"), 10))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		close(hungUp)
	})
	events, err := c.Events(t.Context(), "", FromNow)
	if err != nil {
		t.Fatal(err)
	}
	events.Close()
	<-hungUp
	if _, err := events.Next(); !errors.Is(err, context.Canceled) {
		t.Errorf("after Close, Next gave %v", err)
	}
}

func TestADeadDaemonIsReportedWithoutRetries(t *testing.T) {
	var requests atomic.Int32
	c := serve(t, func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		panic(http.ErrAbortHandler)
	})
	_, err := c.Events(t.Context(), "a", 0)
	if err == nil || !strings.HasPrefix(err.Error(), "the daemon does not answer") || requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}
