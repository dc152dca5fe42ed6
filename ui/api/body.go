package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"reins/agent/planner/script"
)

// maxBodyBytes has room for a script and a table that are each at their limit.
const maxBodyBytes = script.MaxBytes + script.MaxRowBytes

var (
	errBodyTooLarge = refuse(http.StatusRequestEntityTooLarge, "the request is larger than %d MiB, not counting any rows: split the task", script.MaxBytes>>20)
	errRowsTooLarge = refuse(http.StatusRequestEntityTooLarge, "a request may have %d MiB, and %d MiB more for rows: split the task", script.MaxBytes>>20, script.MaxRowBytes>>20)
)

// readBody returns a request's body, if it is within the limits.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBodyBytes {
		return nil, errRowsTooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, errRowsTooLarge
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the request's body did not arrive whole: %v", err)
	case len(data) > script.MaxBytes && len(data)-bytesOfRows(data) > script.MaxBytes:
		return nil, errBodyTooLarge
	}
	return data, nil
}

// jsonSize decodes to the length of a JSON value, and discards the value.
type jsonSize int

func (s *jsonSize) UnmarshalJSON(data []byte) error {
	*s = jsonSize(len(data))
	return nil
}

// rowSizes are the parts of a request that count against the limit for rows: the rows, and the line numbers that the client adds.
type rowSizes struct {
	Rows     jsonSize `json:"rows"`
	RowLines jsonSize `json:"row_lines"`
	Lines    jsonSize `json:"lines"`
}

func (s rowSizes) total() int { return int(s.Rows + s.RowLines + s.Lines) }

// bytesOfRows measures the rows of a new task, or of a follow-up that gives them again.
func bytesOfRows(body []byte) int {
	var sizes struct {
		rowSizes
		Again rowSizes `json:"again"`
	}
	_ = json.Unmarshal(body, &sizes) // what is not JSON has no rows
	return sizes.total() + sizes.Again.total()
}
