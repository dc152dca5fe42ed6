package shell

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"

	"reins/tools"
)

const (
	// keptPerEnd is how many bytes are kept of the beginning, and of the end.
	keptPerEnd = tools.MaxText / 2
	// maxStreamed is how much is shown while the command runs.
	maxStreamed = 256 << 10
	streamEvery = 50 * time.Millisecond
)

// output keeps the beginning and the end of what a command prints, so its memory is fixed.
type output struct {
	show func(string)

	mu         sync.Mutex
	head, tail []byte
	total      int64
	pending    []byte
	timer      *time.Timer // non-nil while a flush is due
	ended      bool
}

func newOutput(show func(string)) *output { return &output{show: show} }

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if room := maxStreamed - o.total; room > 0 && !o.ended {
		o.pending = append(o.pending, data[:min(int64(len(data)), room)]...)
		if int64(len(data)) >= room {
			o.pending = append(o.pending, "\n[Cut: no more is shown until the command ends.]\n"...)
		}
		if o.timer == nil {
			o.timer = time.AfterFunc(streamEvery, o.flush)
		}
	}
	o.total += int64(len(data))
	toHead := min(len(data), keptPerEnd-len(o.head))
	o.head = append(o.head, data[:toHead]...)
	o.tail = append(o.tail, data[toHead:]...)
	if len(o.tail) > 4*keptPerEnd {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keptPerEnd:]...)
	}
	return len(data), nil
}

// flush holds an unfinished word back, which may be half a character or half a secret.
func (o *output) flush() {
	o.mu.Lock()
	o.timer = nil
	whole := bytes.LastIndexAny(o.pending, " \t\r\n") + 1
	text := string(o.pending[:whole])
	o.pending = o.pending[whole:]
	ended := o.ended
	o.mu.Unlock()
	if text != "" && !ended {
		o.show(strings.ToValidUTF8(text, "\uFFFD"))
	}
}

func (o *output) end() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	text := string(o.head) + string(o.tail)
	if o.total > tools.MaxText {
		text = fmt.Sprintf("%s\n[Cut: %d of %d bytes are left out here.]\n%s", o.head, o.total-tools.MaxText, o.total, o.tail[len(o.tail)-keptPerEnd:])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
