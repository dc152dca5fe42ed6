package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"reins/tools/browser/devtools"
	"reins/tools/browser/outline"
	"reins/tools/seat"
)

//go:embed page.js
var pageScript string

// caller runs one of page.js's functions on a node. All that varies goes in as an argument, never as source.
const caller = "function (name, ...args) { return globalThis.reins.call(name, this, args); }"

// objectGroup names the browser's references to a step's elements, so that they can be let go of together.
const objectGroup = "reins"

// worldKey names the world in which page.js runs in one document.
type worldKey struct {
	source string
	id     runtime.ExecutionContextID
}

// element is a node of a page, to call page.js on.
type element struct {
	node     *outline.Node
	renderer *renderer
	object   runtime.RemoteObjectID
}

// element returns errGone for a node that has left the page.
func (t *tab) element(ctx context.Context, n *outline.Node) (*element, error) {
	r := t.rendererOf(n.Key.Source)
	if r == nil {
		return nil, errGone
	}
	world, err := ask(ctx, r, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: cdp.FrameID(n.Document.Frame), WorldName: "reins"})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	if key := (worldKey{n.Key.Source, world.ExecutionContextID}); !t.scripted[key] {
		t.scripted[key] = true
		devtools.Send(r.session, runtime.Evaluate, runtime.EvaluateParams{Expression: pageScript, ContextID: world.ExecutionContextID})
	}
	resolved, err := ask(ctx, r, dom.ResolveNode, dom.ResolveNodeParams{
		BackendNodeID: cdp.BackendNodeID(n.Key.ID), ExecutionContextID: world.ExecutionContextID, ObjectGroup: objectGroup,
	})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	if r.source() != n.Key.Source {
		return nil, errGone // that was a node of the next document
	}
	return &element{node: n, renderer: r, object: resolved.Object.ObjectID}, nil
}

// goneIfRefused is for a command about a node, which the browser refuses only if that or its document has gone.
func goneIfRefused(err error) error {
	if errors.As(err, new(*devtools.Refusal)) {
		return errGone
	}
	return err
}

// outcome is what page.js answers.
type outcome struct {
	Value json.RawMessage
	Gone  bool
	// Problem completes a sentence that begins with the element's name. Lasting says that waiting will not help.
	Problem string
	Lasting bool
}

type scriptAnswer = devtools.Answer[runtime.CallFunctionOnResult]

func (el *element) send(function string, args ...any) scriptAnswer {
	params := runtime.CallFunctionOnParams{FunctionDeclaration: caller, ObjectID: el.object, ReturnByValue: new(true), AwaitPromise: new(true)}
	for _, arg := range append([]any{function}, args...) {
		value, _ := json.Marshal(arg) // they are all plain data
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	return devtools.Send(el.renderer.session, runtime.CallFunctionOn, params)
}

// receive puts a function's value into result, unless that is nil.
func (el *element) receive(ctx context.Context, sent scriptAnswer, result any) error {
	answer, err := await(ctx, el.renderer, sent)
	if err != nil {
		return goneIfRefused(err)
	}
	if thrown := answer.ExceptionDetails; thrown != nil {
		return fmt.Errorf("cannot be used: %s", thrown.Exception.Description)
	}
	var out outcome
	switch err := decode(answer.Result, &out); {
	case err != nil:
		return err
	case out.Gone:
		return errGone
	case out.Problem != "" && out.Lasting:
		return problem(out.Problem)
	case out.Problem != "":
		return notYet{problem(out.Problem)}
	case result == nil:
		return nil
	}
	return json.Unmarshal(out.Value, result)
}

// problem is what is wrong with an element, in words that follow its name, such as "is disabled".
type problem string

func (p problem) Error() string { return string(p) }

func decode(object *runtime.RemoteObject, into any) error { return json.Unmarshal(object.Value, into) }

// query calls a function of page.js that sends no input.
func query[T any](ctx context.Context, el *element, function string, args ...any) (value T, err error) {
	if ctx.Err() != nil {
		return value, context.Cause(ctx)
	}
	err = el.receive(ctx, el.send(function, args...), &value)
	return value, err
}

// do is query for a function with no value.
func (el *element) do(ctx context.Context, function string, args ...any) error {
	_, err := query[json.RawMessage](ctx, el, function, args...)
	return err
}

// through calls a function of page.js that acts on the page, by one of a turn's ways through the gate.
func through[T any](turn *seat.Turn, gate func(func()) error, el *element, function string, args ...any) (value T, err error) {
	var sent scriptAnswer
	if err := gate(func() { sent = el.send(function, args...) }); err != nil {
		return value, err
	}
	err = el.receive(turn, sent, &value)
	return value, err
}

// dispatch is through for a command of the protocol. It returns once the page has handled the input.
func dispatch[P any](turn *seat.Turn, gate func(func()) error, r *renderer, command cdp.Command[P, cdp.Empty], params P) error {
	var sent devtools.Answer[cdp.Empty]
	if err := gate(func() { sent = devtools.Send(r.session, command, params) }); err != nil {
		return err
	}
	_, err := await(turn, r, sent)
	return err
}

// reacted drops the errors that only show the page's reaction to input which it has got: it asks a question, or has gone on.
func reacted(err error) error {
	if isQuestion(err) || errors.Is(err, errGone) {
		return nil
	}
	return err
}

// letGo is dispatch for the release of a button or a key, which is sent even if the gate has shut since the press.
func letGo[P any](turn *seat.Turn, r *renderer, command cdp.Command[P, cdp.Empty], params P) error {
	always := func(write func()) error {
		if turn.Prepare(write) != nil {
			write()
		}
		return nil
	}
	return reacted(goneIfRefused(dispatch(turn, always, r, command, params)))
}
