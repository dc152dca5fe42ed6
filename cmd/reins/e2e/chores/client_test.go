//go:build chores

package chores

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
)

const (
	// thinkingTime is how long a model takes to answer a picture. The screen must not have moved on by then.
	thinkingTime = 1500 * time.Millisecond
	// staleShare is the part of the pixels that a caret, a tooltip or a status line may change.
	staleShare = 0.01
)

// client calls tools as a model would, and counts what that costs.
type client struct {
	t       testing.TB
	session *sdk.ClientSession
	// watched is the screen with which each picture is compared, or nil.
	watched *rig.Screen
	cost
}

func connect(t testing.TB, server *exec.Cmd) *client {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "chores", Version: "1"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: server}, nil)
	rig.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return &client{t: t, session: session}
}

// call returns a result's text, and whether the call worked. It fails the test if the picture turns out stale.
func (c *client) call(tool, args string) (text string, ok bool) {
	c.t.Helper()
	began := time.Now()
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	rig.Must(c.t, err)
	took := time.Since(began)
	c.calls, c.waited = c.calls+1, c.waited+took
	var shown image.Image
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			text += content.Text
		case *sdk.ImageContent:
			shown, _, err = image.Decode(bytes.NewReader(content.Data))
			rig.Must(c.t, err)
			c.pictures, c.pixels = c.pictures+1, c.pixels+shown.Bounds().Dx()*shown.Bounds().Dy()
			c.keep("shown", shown)
		}
	}
	if tool == cuaClipboard {
		text += clipboardIn(result.StructuredContent)
	}
	c.textBytes += len(text)
	// A benchmark's log is printed even if it passes.
	if c.watched != nil || testing.Verbose() {
		c.t.Logf("%s %s (%s)\n%s", tool, args, took.Round(time.Millisecond), text)
	}
	if shown != nil && c.watched != nil && !result.IsError {
		c.checkFresh(shown)
	}
	return text, !result.IsError
}

// mustCall is call for one that has to work.
func (c *client) mustCall(tool, args string) string {
	c.t.Helper()
	text, ok := c.call(tool, args)
	if !ok {
		if c.watched != nil {
			c.keep("failed", c.watched.Image())
		}
		c.t.Fatalf("%s failed: %s", tool, text)
	}
	return text
}

// batch is mustCall for steps that are followed by a look.
func (c *client) batch(look string, steps ...string) string {
	c.t.Helper()
	return c.mustCall("batch", fmt.Sprintf(`{"look":%q,"steps":[%s]}`, look, strings.Join(steps, ",")))
}

func step(tool, format string, values ...any) string {
	return fmt.Sprintf(`{%q:%s}`, tool, fmt.Sprintf(format, values...))
}

const readWindow = `{"read":{}}`

func key(keys string) string          { return step("key", `{"keys":%q}`, keys) }
func typed(text string) string        { return step("type", `{"text":%q}`, text) }
func click(label string) string       { return step("click", `{"label":%q}`, label) }
func awaitWindow(title string) string { return step("wait", `{"for":{"window":%q}}`, title) }

func fill(name, text string) string {
	return step("fill", `{"element":{"name":%q},"text":%q}`, name, text)
}

// checkFresh compares a picture of the whole screen with the screen as a model would find it after thinking.
func (c *client) checkFresh(shown image.Image) {
	c.t.Helper()
	time.Sleep(thinkingTime)
	now := c.watched.Image()
	if share := differingShare(shown, now); share > staleShare {
		c.keep("later", now)
		c.t.Errorf("the picture of call %d was stale: %.1f%% of the screen changed after it", c.calls, 100*share)
	}
}

// differingShare ignores differences as small as those that JPEG makes.
func differingShare(one, other image.Image) float64 {
	const noticeable = 0x2000
	area, differing := other.Bounds(), 0
	for y := range area.Dy() {
		for x := range area.Dx() {
			_, first, _, _ := one.At(x, y).RGBA()
			_, second, _, _ := other.At(x, y).RGBA()
			if max(first, second)-min(first, second) > noticeable {
				differing++
			}
		}
	}
	return float64(differing) / float64(area.Dx()*area.Dy())
}

// keep saves a picture into the folder that REINS_SHOTS names, if it is set.
func (c *client) keep(name string, picture image.Image) {
	dir := os.Getenv("REINS_SHOTS")
	if dir == "" {
		return
	}
	var data bytes.Buffer
	rig.Must(c.t, png.Encode(&data, picture))
	rig.Must(c.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", strings.ReplaceAll(c.t.Name(), "/", "-"), c.calls, name)), data.Bytes(), 0o600))
}
