package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"reins/tools"
)

// maxPageBytes is how much of an answer is read, after any decompression.
const maxPageBytes = 4 << 20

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
		conn, err := Dial(ctx, hostPort, env.Confirm)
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
	text, err := readable(response)
	if err != nil {
		return tools.Result{}, cmp.Or(context.Cause(ctx), err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		return tools.Result{}, fmt.Errorf("the server answered %s: %s", response.Status, tools.Shorten(text, 300))
	}
	if final := response.Request.URL.String(); final != address.String() {
		text = "[Redirected to " + final + "]\n" + text
	}
	return tools.Result{Text: tools.Page(text, f.Offset)}, nil
}

func readable(response *http.Response) (string, error) {
	data, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes+1))
	if err != nil || len(data) == 0 {
		return "", err
	}
	note := ""
	if len(data) > maxPageBytes {
		data, note = data[:maxPageBytes], fmt.Sprintf("[Only the first %d MiB of this page were read.]\n", maxPageBytes>>20)
	}
	contentType := cmp.Or(response.Header.Get("Content-Type"), http.DetectContentType(data))
	kind, _, _ := mime.ParseMediaType(contentType)
	if !strings.HasPrefix(kind, "text/") && !strings.HasSuffix(kind, "json") && !strings.HasSuffix(kind, "xml") && !strings.HasSuffix(kind, "javascript") {
		return "", fmt.Errorf("the answer is %s, and not text", kind)
	}
	// Undeclared, the library would guess from the first kilobyte alone.
	if !strings.Contains(contentType, "charset") && utf8.Valid(data[:tools.RuneStart(data, len(data)-1)]) {
		contentType += "; charset=utf-8"
	}
	decoded, err := charset.NewReader(bytes.NewReader(data), contentType)
	if err != nil {
		return "", err
	}
	if strings.Contains(kind, "html") {
		text, err := pageText(decoded, response.Request.URL)
		return note + text, err
	}
	data, err = io.ReadAll(decoded)
	return note + string(data), err
}
