package files

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"reins/tools"
	"reins/tools/tooltest"
)

func readContent(t *testing.T, name string, content []byte) (tools.Result, error) {
	env := tooltest.NewEnv(t)
	if err := os.WriteFile(filepath.Join(env.Dir, name), content, 0o600); err != nil {
		t.Fatal(err)
	}
	tool, action, err := Tools().Prepare("read_file", fmt.Appendf(nil, `{"path":%q}`, name), env.View)
	if err == nil {
		env.Scopes, err = tool.ScopesOf(action, env)
	}
	if err != nil {
		t.Fatal(err)
	}
	return action.Run(t.Context(), env)
}

func TestAPictureIsShownFittedAndLeavesTheCoordinatesAlone(t *testing.T) {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 2560, 100)))
	result, err := readContent(t, "misnamed.txt", file.Bytes())
	if err != nil || result.Picture == nil || result.Picture.Size != image.Pt(1280, 50) || result.View != nil || !strings.Contains(result.Text, "2560x100") {
		t.Errorf("got %+v, %v", result, err)
	}
	_, err = readContent(t, "half.png", file.Bytes()[:40])
	tooltest.WantError(t, err, "half.png: the picture is damaged")
}

func TestAFileIsReadAsWhatItHolds(t *testing.T) {
	book := excelize.NewFile()
	_ = book.SetCellStr("Sheet1", "A1", "cell")
	workbook, _ := book.WriteToBuffer()
	for name, c := range map[string]struct{ content, want string }{
		"book.xlsx":  {workbook.String(), "[Sheet \"Sheet1\"]\ncell\n"},
		"export.xls": {"a,b\n", "a,b\n"},
	} {
		if result, err := readContent(t, name, []byte(c.content)); err != nil || result.Text != c.want {
			t.Errorf("%s gives %q, %v", name, result.Text, err)
		}
	}
}
