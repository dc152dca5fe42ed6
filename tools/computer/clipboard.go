package computer

import (
	"cmp"
	"context"
	"errors"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

type clipboard struct {
	Text   *string `json:"text,omitempty" jsonschema:"what to put on it; leave it out to read"`
	Offset int     `json:"offset,omitempty" jsonschema:"the byte to begin reading at, in a long text"`
}

func clipboardTool() tools.Tool {
	return tools.Define[clipboard]("clipboard", hitl.Clipboard, "Read the clipboard's text, or replace it.")
}

func (c clipboard) Check(tools.View) error {
	switch {
	case c.Text != nil && len(*c.Text) > desktop.LongestClipboard:
		return desktop.ErrClipboardTooLong
	case c.Offset < 0:
		return errors.New("offset counts from 0")
	}
	return nil
}

func (c clipboard) Describe() string {
	if c.Text == nil {
		return "Read the clipboard"
	}
	return "Put on the clipboard " + tools.Quote(*c.Text)
}

func (c clipboard) HasValue() bool { return c.Text == nil }

func (c clipboard) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if c.Text != nil {
		return tools.Result{}, env.Seat.Copy(ctx, *c.Text)
	}
	text, err := env.Seat.Desktop().ReadClipboard(ctx)
	if err != nil {
		return tools.Result{}, cmp.Or(context.Cause(ctx), err)
	}
	result := tools.Paged(text, c.Offset)
	result.Text = cmp.Or(result.Text, "The clipboard holds no text.")
	return result, nil
}
