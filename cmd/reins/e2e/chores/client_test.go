//go:build chores

package chores

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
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
	t       *testing.T
	screen  *rig.Screen
	session *sdk.ClientSession

	calls, pictures, textBytes int
	waited                     time.Duration
}

// call returns a result's text. It fails the test if the call fails, or if its picture turns out stale.
func (c *client) call(tool, format string, values ...any) string {
	c.t.Helper()
	args, began := fmt.Sprintf(format, values...), time.Now()
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	rig.Must(c.t, err)
	took := time.Since(began)
	c.calls, c.waited = c.calls+1, c.waited+took
	var text string
	var shown []byte
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			text += content.Text
		case *sdk.ImageContent:
			shown, c.pictures = content.Data, c.pictures+1
		}
	}
	c.textBytes += len(text)
	c.t.Logf("%s %s (%s)\n%s", tool, args, took.Round(time.Millisecond), text)
	if result.IsError {
		c.keep("failed", c.screen.Image())
		c.t.FailNow()
	}
	if shown != nil {
		c.checkFresh(shown)
	}
	return text
}

// batch is call for steps that are followed by a look.
func (c *client) batch(look string, steps ...string) string {
	c.t.Helper()
	return c.call("batch", `{"look":%q,"steps":[%s]}`, look, strings.Join(steps, ","))
}

func step(tool, format string, values ...any) string {
	return fmt.Sprintf(`{%q:%s}`, tool, fmt.Sprintf(format, values...))
}

func key(keys string) string          { return step("key", `{"keys":%q}`, keys) }
func typed(text string) string        { return step("type", `{"text":%q}`, text) }
func click(label string) string       { return step("click", `{"label":%q}`, label) }
func awaitWindow(title string) string { return step("wait", `{"for":{"window":%q}}`, title) }

func fill(name, text string) string {
	return step("fill", `{"element":{"name":%q},"text":%q}`, name, text)
}

// checkFresh compares a picture of the whole screen with the screen as a model would find it after thinking.
func (c *client) checkFresh(data []byte) {
	c.t.Helper()
	shown, _, err := image.Decode(bytes.NewReader(data))
	rig.Must(c.t, err)
	time.Sleep(thinkingTime)
	now := c.screen.Image()
	if share := differingShare(shown, now); share > staleShare {
		c.keep("shown", shown)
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
	rig.Must(c.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", c.t.Name(), c.calls, name)), data.Bytes(), 0o600))
}

// report logs the chore's cost.
func (c *client) report() {
	c.t.Logf("cost: %d calls, %d pictures, %d bytes of text, %s", c.calls, c.pictures, c.textBytes, c.waited.Round(100*time.Millisecond))
}
