//go:build linux

package kde

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop/wayland/portal"
)

//go:embed script.js
var source string

const (
	scriptName    = "reins"
	scriptingName = "org.kde.kwin.Scripting"
	// idleCall is short of the 25 s after which KWin gives up on a call.
	idleCall = 20 * time.Second
)

var errScriptEnded = errors.New("reins's script in KWin does not answer")

// script is how reins asks KWin about windows. A script can make calls but take none,
// so it keeps one open: the reply is a question, and its next call brings the answer.
type script struct {
	asking             sync.Mutex
	questions, answers chan string
}

func scripting(bus *portal.Bus) dbus.BusObject { return bus.Object(kwinName, "/Scripting") }

func (d *Display) loadScript() error {
	d.script.questions, d.script.answers = make(chan string, 1), make(chan string, 1)
	var kwin dbus.Sender
	if err := d.bus.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, kwinName).Store(&kwin); err != nil {
		return kwinError(err)
	}
	next := func(caller dbus.Sender, answer string) (string, *dbus.Error) {
		if caller != kwin {
			return "", dbus.MakeFailedError(errors.New("this is for KWin alone"))
		}
		return d.nextQuestion(answer), nil
	}
	path := filepath.Join(d.folder, "script.js")
	err := errors.Join(d.bus.ExportMethodTable(map[string]any{"Next": next}, "/", ownName),
		os.WriteFile(path, []byte(strings.Replace(source, "CONNECTION", d.bus.Names()[0], 1)), 0o600))
	// An earlier one goes only as KWin's event loop comes round.
	for id := int32(-1); id < 0 && err == nil; {
		err = scripting(d.bus).Call(scriptingName+".loadScript", dbus.FlagNoAutoStart, path, scriptName).Store(&id)
		if err == nil && id < 0 {
			err = scripting(d.bus).Call(scriptingName+".unloadScript", dbus.FlagNoAutoStart, scriptName).Err
		}
	}
	if err == nil {
		err = scripting(d.bus).Call(scriptingName+".start", dbus.FlagNoAutoStart).Err
	}
	if err != nil {
		return kwinError(err)
	}
	_, err = d.state()
	return err
}

func (d *Display) nextQuestion(answer string) string {
	if answer != "" {
		select {
		case d.script.answers <- answer:
		default: // its asker has given up
		}
	}
	select {
	case question := <-d.script.questions:
		return question
	case <-time.After(idleCall):
	case <-d.Gone():
	}
	return ""
}

// ask calls one of the script's functions. If the script has ended, so does the display, and the next one loads it again.
func ask[T any](d *Display, function string, argument uint64) (value T, err error) {
	d.script.asking.Lock()
	defer d.script.asking.Unlock()
	select {
	case d.script.questions <- fmt.Sprint(function, " ", argument):
	default: // the last was never taken, and the display is closed
	}
	data, err := awaitAnswer(d, d.script.answers, errScriptEnded)
	if err != nil {
		d.Conn.Close()
		return value, err
	}
	var answer struct {
		Value T
		Error string
	}
	err = json.Unmarshal([]byte(data), &answer)
	if err == nil && answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer.Value, kwinError(err)
}
