package web

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strings"

	"reins/tools"
	"reins/tools/document"
	"reins/tools/egress"
)

// maxPageBytes is how much of an answer is read, after any decompression.
const maxPageBytes = 4 << 20

// sniffedBytes is enough of an answer to tell a document from a page.
const sniffedBytes = 16

type fetch struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty" jsonschema:"the byte of its text to begin at, for a long page"`
}

func (f fetch) Check(tools.View) error {
	if f.Offset < 0 {
		return errors.New("offset must not be negative")
	}
	_, err := ParseURL(f.URL)
	return err
}

func (f fetch) Describe() string { return "Fetch " + tools.Line(f.URL) }

func (f fetch) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	// Each connection is checked, so a redirect is too. The transport's own
	// context for a dial would outlive the call's.
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(_ context.Context, _, hostPort string) (net.Conn, error) {
		conn, err := egress.Dialer{World: env.Resources.World(), Permit: env.Confirm}.Dial(ctx, hostPort)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() }) // also in the middle of a TLS handshake
		}
		return conn, err
	}}
	address, _ := ParseURL(f.URL)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return tools.Result{}, err
	}
	request.Header.Set("User-Agent", "reins")
	request.Header.Set("Accept", "text/html, text/*;q=0.9, */*;q=0.5")
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return tools.Result{}, cmp.Or(context.Cause(ctx), errors.Unwrap(err))
	}
	defer response.Body.Close()
	text, err := readable(ctx, env, response)
	if err != nil {
		return tools.Result{}, cmp.Or(context.Cause(ctx), err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		return tools.Result{}, fmt.Errorf("the server answered %s: %s", response.Status, tools.Shorten(text, 300))
	}
	result := tools.Paged(text, f.Offset)
	if strings.HasPrefix(text, partNote) {
		result.Value.Flaw = strings.TrimSpace(partNote)
	}
	if final := response.Request.URL.String(); final != address.String() && f.Offset == 0 {
		result.Text = "[Redirected to " + final + "]\n" + result.Text
	}
	return result, nil
}

func (fetch) HasValue() bool { return true }

// partNote begins the text of a page that was too long to read.
var partNote = fmt.Sprintf("[Only the first %d MiB of this page were read.]\n", maxPageBytes>>20)

func readable(ctx context.Context, env *tools.Env, response *http.Response) (string, error) {
	body, address := bufio.NewReader(response.Body), response.Request.URL
	start, _ := body.Peek(sniffedBytes) // an answer may be shorter, and an error comes again below
	if document.Recognizes(address.Path, start) {
		data, err := io.ReadAll(io.LimitReader(body, document.MaxBytes+1))
		if err != nil {
			return "", err
		}
		return document.Text(ctx, env, address.Path, data)
	}
	data, err := io.ReadAll(io.LimitReader(body, maxPageBytes+1))
	if err != nil || len(data) == 0 {
		return "", err
	}
	note := ""
	if len(data) > maxPageBytes {
		data, note = data[:tools.RuneStart(data, maxPageBytes)], partNote
	}
	kind, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if kind == "" {
		kind, _, _ = mime.ParseMediaType(http.DetectContentType(data))
	}
	var text string
	switch {
	case strings.Contains(kind, "html"):
		text, err = pageText(data, parameters["charset"], address)
	case strings.HasPrefix(kind, "text/"), strings.HasSuffix(kind, "json"), strings.HasSuffix(kind, "xml"), strings.HasSuffix(kind, "javascript"):
		text, err = plainText(data, parameters["charset"])
	default:
		err = fmt.Errorf("the answer is %s, and not text", kind)
	}
	return note + text, err
}
