package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
	"reins/control"
	"reins/tools"
	"reins/tools/browser"
	"reins/tools/knowledge"
	"reins/tools/mcp"
	"reins/tools/shell"
	"reins/tools/web"
)

// toolFrames are the texts by which a stack shows that a tool started its goroutine.
// They are derived from real symbols, so a rename either carries over or fails to compile.
func toolFrames() []string {
	return []string{
		funcName(control.Abandonable[int]),
		packageOf(shell.Tool), packageOf(browser.Tool), packageOf(mcp.Tool), packageOf(web.Tools), packageOf(knowledge.Tool),
		methodsOf[tools.RunResources](), methodsOf[http.Transport](),
		// These libraries start goroutines in neighbouring packages too.
		path.Dir(reflect.TypeFor[chromedp.Context]().PkgPath()), path.Dir(reflect.TypeFor[sdk.Client]().PkgPath()),
	}
}

// funcName is a function's name as a stack shows it, without type arguments.
func funcName(function any) string {
	name, _, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name(), "[")
	return name
}

func packageOf(function any) string {
	name := funcName(function)
	return name[:strings.LastIndex(name, ".")]
}

func methodsOf[T any]() string {
	return reflect.TypeFor[T]().PkgPath() + ".(*" + reflect.TypeFor[T]().Name() + ")"
}

var creatorID = regexp.MustCompile(`(?m)^created by .* in goroutine (\d+)$`)

// toolGoroutines returns the stacks of the goroutines that tools have started. It leaves
// out the caller's and the one that started it, which waits for the caller's result.
func toolGoroutines() []string {
	dump := make([]byte, 16<<20)
	all := strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n")
	own, others := all[0], all[1:]
	creator, frames := "goroutine "+creatorID.FindStringSubmatch(own)[1]+" ", toolFrames()
	return slices.DeleteFunc(others, func(stack string) bool {
		return strings.HasPrefix(stack, creator) || !slices.ContainsFunc(frames, func(frame string) bool { return strings.Contains(stack, frame) })
	})
}

func TestTheLeakCheckSeesWhatAToolLeavesBehind(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, _ = control.Abandonable(ended, func() (int, error) {
		<-t.Context().Done()
		return 0, nil
	})

	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	response, err := server.Client().Head(server.URL) // its connection is kept
	rig.Must(t, err)
	rig.Must(t, response.Body.Close())

	var resources tools.RunResources
	resources.OnClose(func() { <-t.Context().Done() })
	go resources.Close()

	for _, frame := range []string{funcName(control.Abandonable[int]), methodsOf[http.Transport](), methodsOf[tools.RunResources]()} {
		rig.Eventually(t, "a goroutine of "+frame, func() bool { return strings.Contains(strings.Join(toolGoroutines(), "\n"), frame) })
	}
	rig.Equal(t, "the package of a function", packageOf(mcp.Tool), reflect.TypeFor[mcp.Server]().PkgPath())
}
