// Package browser is the tool that works a real Chromium, in a profile of its
// own on the run's desktop. It reads pages through DevTools, but clicks and
// types through the seat like any other tool: behind the gate and the ring.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/web"
)

var actions = []string{"navigate", "read", "click", "fill", "back", "screenshot", "tabs", "new_tab", "switch_tab", "close_tab"}

type browse struct {
	Action string  `json:"action" jsonschema:"navigate, read, click, fill, back, screenshot, tabs, new_tab, switch_tab or close_tab"`
	URL    string  `json:"url,omitempty" jsonschema:"for navigate and new_tab"`
	Ref    int     `json:"ref,omitempty" jsonschema:"for click and fill: an element's number in the page's text"`
	Name   string  `json:"name,omitempty" jsonschema:"in place of ref: the element's name, which is waited for"`
	Text   *string `json:"text,omitempty" jsonschema:"for fill: it replaces what the field holds; end it with a line break to press Enter"`
	Tab    int     `json:"tab,omitempty" jsonschema:"for switch_tab: its number in the list of tabs"`
	Offset int     `json:"offset,omitempty" jsonschema:"for read: the byte to begin at, in a long page"`
}

// Tool returns the tool.
func Tool() tools.Tool {
	tool := tools.Define[browse]("browser", hitl.Net, "Work a web browser. Most actions return the page as text, with its links and fields numbered.")
	tool.SendsInput, tool.Desktop = true, tools.AnyDesktop
	return tool
}

func (b browse) is(names ...string) bool { return slices.Contains(names, b.Action) }

func (b browse) Check(tools.View) (err error) {
	switch {
	case !b.is(actions...):
		return fmt.Errorf("action must be one of %s", strings.Join(actions, ", "))
	case b.is("navigate", "new_tab"):
		_, err = web.ParseURL(b.URL)
	case b.is("click", "fill") && (b.Ref < 1) == (b.Name == ""):
		return errors.New("needs ref, the element's number, or else its name")
	case b.is("fill") && b.Text == nil:
		return errors.New("needs text")
	case b.is("fill"):
		_, err = tools.Typeable(*b.Text)
	case b.is("switch_tab") && b.Tab < 1, b.Offset < 0:
		return errors.New("tab counts from 1, and offset from 0")
	}
	return err
}

func (b browse) Describe() string {
	switch {
	case b.is("navigate", "new_tab"):
		return "Open " + tools.Visible(b.URL) + " in the browser"
	case b.is("click"):
		return "Click " + b.element() + " in the browser"
	case b.is("fill"):
		return "Fill " + b.element() + " in the browser with " + tools.Quote(*b.Text)
	}
	return "Browser: " + strings.ReplaceAll(b.Action, "_", " ")
}

func (b browse) Scopes(*tools.Env) ([]hitl.Scope, error) {
	switch {
	case b.is("click", "fill"):
		return []hitl.Scope{hitl.Net, hitl.Input}, nil
	case b.is("screenshot"):
		return []hitl.Scope{hitl.Net, hitl.Screen}, nil
	}
	return []hitl.Scope{hitl.Net}, nil
}

func (b browse) Run(ctx context.Context, env *tools.Env) (result tools.Result, err error) {
	c := browsers.Of(env.Resources)
	c.callMu.Lock()
	defer c.callMu.Unlock()
	defer c.allowForCall("")
	if b.is("navigate", "new_tab") {
		address, _ := web.ParseURL(b.URL)
		b.URL = address.String()
		_, err = web.Resolve(ctx, web.HostPort(address), func(ctx context.Context, scope hitl.Scope) error {
			err := env.Confirm(ctx, scope)
			if err == nil {
				c.allowForCall(scope)
			}
			return err
		})
	}
	if err == nil {
		err = c.start(ctx, env)
	}
	if err == nil {
		_, err = c.refresh(ctx)
	}
	if err == nil {
		result, err = b.perform(ctx, c, env)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	result.Text, c.notices = strings.TrimSpace(strings.Join(append(c.notices, result.Text), "\n")), nil
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return result, err
}

func (b browse) perform(ctx context.Context, c *chrome, env *tools.Env) (tools.Result, error) {
	if err := b.changeTabs(ctx, c); err != nil {
		return tools.Result{}, err
	}
	if err := b.act(ctx, c.tabs[c.current].ctx, env); err != nil {
		return tools.Result{}, err
	}
	titles, err := c.refresh(ctx)
	if err != nil || b.is("tabs") {
		return tools.Result{Text: tools.Cap(strings.Join(titles, "\n"))}, err
	}
	tab, cancel := tabContext(ctx, c.tabs[c.current].ctx)
	defer cancel()
	if _, err := chromedp.Call(tab, page.BringToFront, cdp.Empty{}); err != nil {
		return tools.Result{}, err
	}
	if err := awaitLoad(tab); err != nil {
		return tools.Result{}, err
	}
	if b.is("screenshot") {
		// Capture the whole desktop, so that coordinates mean the same as in every other tool.
		return env.Look(ctx, tools.WholeScreen)
	}
	text, err := callPage[string](tab, "read()")
	return tools.Result{Text: tools.Page(text, b.Offset)}, err
}

func (b browse) changeTabs(ctx context.Context, c *chrome) (err error) {
	first, cancel := tabContext(ctx, c.first)
	defer cancel()
	switch {
	case b.is("switch_tab") && b.Tab > len(c.tabs):
		return fmt.Errorf("there are only %d tabs", len(c.tabs))
	case b.is("switch_tab"):
		c.current = b.Tab - 1
	case b.is("close_tab") && len(c.tabs) == 1:
		return errors.New("the last tab stays open until the run ends")
	case b.is("close_tab"):
		_, err = chromedp.CallBrowser(first, target.CloseTarget, target.CloseTargetParams{TargetID: c.tabs[c.current].id})
		for before := len(c.tabs); err == nil && len(c.tabs) >= before; time.Sleep(pagePoll) {
			_, err = c.refresh(ctx)
		}
	case b.is("new_tab"):
		_, err = chromedp.CallBrowser(first, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
		if err == nil {
			_, err = c.refresh(ctx)
		}
	}
	return err
}

func (b browse) act(ctx, whole context.Context, env *tools.Env) (err error) {
	tab, cancel := tabContext(ctx, whole)
	defer cancel()
	switch {
	case b.is("navigate", "new_tab"):
		defer env.Seat.Navigated()
		// At a timeout the browser lives on, and its request must not.
		defer context.AfterFunc(ctx, func() { _, _ = chromedp.Call(whole, page.StopLoading, cdp.Empty{}) })()
		outcome, err := chromedp.Call(tab, page.Navigate, page.NavigateParams{URL: b.URL})
		if err == nil && outcome.ErrorText != "" {
			err = fmt.Errorf("the page did not load: %s", outcome.ErrorText)
		}
		return err
	case b.is("back"):
		_, err = chromedp.Run(tab, chromedp.Evaluate[bool]("(history.back(), true)"))
		if err == nil {
			env.Seat.Navigated()
		}
	case b.is("click", "fill"):
		err = b.press(ctx, tab, env)
	default:
		return nil
	}
	return cmp.Or(err, env.Seat.Quiet(ctx))
}

func (b browse) press(ctx, tab context.Context, env *tools.Env) error {
	env.Seat.Looked() // the element is found anew, wherever it is by now
	b.Ref = env.Aim.PageElement
	at, element, err := aimAt(ctx, tab, env, b.Ref)
	if err == nil {
		err = env.Seat.Click(ctx, at, desktop.Left, 1, nil)
	}
	if err != nil || b.is("click") {
		return err
	}
	return b.fill(ctx, tab, env, element)
}
