package client

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"

	"reins/agent"
	"reins/tools/desktops/login"
	"reins/ui/wire"
)

// hangUpWait is how long an interrupted request for a run waits for its answer.
const hangUpWait = time.Second

type originKey struct{}

// WithOrigin has the requests of ctx say which command they come from.
func WithOrigin(ctx context.Context, origin agent.Origin) context.Context {
	return context.WithValue(ctx, originKey{}, origin)
}

// OriginOf returns what WithOrigin was given, or the zero value.
func OriginOf(ctx context.Context) agent.Origin {
	origin, _ := ctx.Value(originKey{}).(agent.Origin)
	return origin
}

func setOrigin(request *http.Request) {
	if origin := OriginOf(request.Context()); !origin.Began.IsZero() {
		origin.Display = login.Current().Display()
		text, _ := json.Marshal(origin) // plain data cannot fail
		request.Header.Set(wire.OriginHeader, string(text))
	}
}

// requestRun posts a request for a run. The end of ctx closes only the sending
// half of the connection. The daemon then stops a request that it is still
// checking; and if the run has begun, its ID still arrives, so that the caller can stop it.
func requestRun[In any](ctx context.Context, c *Client, path string, in In) (id string, err error) {
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	responseCtx, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	stopWatching := func() bool { return true }
	defer func() { stopWatching() }()
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		stopWatching()
		stopWatching = context.AfterFunc(ctx, func() {
			if conn, ok := got.Conn.(*net.TCPConn); ok {
				_ = conn.CloseWrite() // it fails only if the daemon has hung up first
			}
			time.AfterFunc(hangUpWait, func() { giveUp(context.Cause(ctx)) })
		})
	}}
	request, err := jsonRequest(httptrace.WithClientTrace(responseCtx, trace), c, path, in)
	if err != nil {
		return "", err
	}
	// A frozen daemon must not find the request when it thaws, long after the command has given up.
	request.Header.Set("Expect", "100-continue")
	request.Close = true
	started, err := decode[wire.Started](c, request)
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return started.ID, err
}
