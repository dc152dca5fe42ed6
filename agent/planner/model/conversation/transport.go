package conversation

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"slices"
)

// maxErrorBytes is how much of an error's body is read.
const maxErrorBytes = 64 << 10

// call is the state of one Prepare or Ask. The transport finds it in the request's context.
type call struct {
	images []*Image
	alive  func()

	// The last response, if it had an error status; otherwise status is 0.
	status int
	header http.Header
	body   []byte
}

type callKey struct{}

func (c *call) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, callKey{}, c)
}

// HTTPClient is the client for every dialect's SDK.
func HTTPClient() *http.Client { return &http.Client{Transport: transport{}} }

type transport struct{}

func (transport) RoundTrip(request *http.Request) (*http.Response, error) {
	c, attached := request.Context().Value(callKey{}).(*call)
	if !attached {
		return http.DefaultTransport.RoundTrip(request)
	}
	request, err := c.withImages(request)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	c.alive()
	// The SDKs hide pings, so only the bytes can tell a thinking model from a dead connection.
	response.Body = watchedBody{ReadCloser: response.Body, alive: c.alive}
	c.status = 0
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		c.status, c.header = response.StatusCode, response.Header
		c.body, _ = io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status alone will do
		response.Body = io.NopCloser(bytes.NewReader(c.body))
	}
	return response, nil
}

// withImages returns the request with each placeholder in its body replaced by the picture.
func (c *call) withImages(request *http.Request) (*http.Request, error) {
	if len(c.images) == 0 || request.Body == nil {
		return request, nil
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	mark, pictures := base64.StdEncoding.AppendEncode(nil, placeholderPrefix), map[string][]byte{}
	for _, image := range c.images {
		pictures[image.Base64()] = image.encoded
	}
	length := len(c.images[0].Base64())
	var pieces net.Buffers
	for at := bytes.Index(body, mark); at >= 0; at = bytes.Index(body, mark) {
		end := min(at+length, len(body))
		pieces, body = append(pieces, body[:at], pictures[string(body[at:end])]), body[end:]
	}
	pieces = append(pieces, body)

	request = request.Clone(request.Context())
	request.ContentLength = 0
	for _, piece := range pieces {
		request.ContentLength += int64(len(piece))
	}
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(new(slices.Clone(pieces))), nil }
	request.Body, err = request.GetBody()
	return request, err
}

type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b watchedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if n > 0 {
		b.alive()
	}
	return n, err
}
