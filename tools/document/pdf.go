package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/control/proc"
)

// pdf keeps each page's layout, so that a table's columns stay apart.
func (c *converter) pdf(ctx context.Context, _ string, data []byte) (string, error) {
	child := proc.Child{Program: "pdftotext", Args: []string{"-layout", "-enc", "UTF-8", "-eol", "unix", "-", "-"}, Env: systemVariables(), Stdin: bytes.NewReader(data)}
	if child.NotInstalled() {
		return "", errors.New("reading its pages needs pdftotext: install poppler-utils (on Windows and macOS, poppler)")
	}
	output, err := c.resources.Output(ctx, child)
	if err != nil {
		return "", err
	}
	pages := strings.Split(strings.TrimSuffix(string(output), "\f"), "\f")
	if strings.TrimSpace(string(output)) == "" {
		return "", errors.New("its pages hold no text, as with a scan: open it in a viewer and look at it")
	}
	var text strings.Builder
	for i, page := range pages {
		if strings.TrimSpace(page) == "" {
			page = "[No text: it is blank, or a picture.]"
		}
		fmt.Fprintf(&text, "[Page %d of %d]\n%s\n", i+1, len(pages), strings.TrimRight(page, " \n"))
	}
	return text.String(), nil
}
