package web

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pageWith(t *testing.T, session string) string {
	recorder := httptest.NewRecorder()
	if err := WritePage(recorder, http.StatusOK, session); err != nil {
		t.Fatal(err)
	}
	return recorder.Body.String()
}

func serveFile(t *testing.T, name string) (*httptest.ResponseRecorder, error) {
	recorder, request := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	request.SetPathValue("file", name)
	return recorder, ServeFile(recorder, request)
}

// A module that the page does not name is fetched only after its importer, which slows the page's start.
func TestThePageNamesEveryFileAndNoOther(t *testing.T) {
	var named []string
	for _, match := range regexp.MustCompile(`"/(static/[^"]+)"`).FindAllStringSubmatch(pageWith(t, ""), -1) {
		named = append(named, match[1])
	}
	slices.Sort(named)
	present, _ := fs.Glob(files, "static/*")
	present = slices.DeleteFunc(present, func(name string) bool { return strings.HasSuffix(name, ".css") })
	present = slices.Sorted(slices.Values(append(present, "static/"+allStyles)))
	if !slices.Equal(slices.Compact(named), present) {
		t.Errorf("the page names %v\nand there are %v", named, present)
	}
}

func TestAllStylesComeInOneFile(t *testing.T) {
	styles, err := serveFile(t, allStyles)
	if err != nil || !strings.HasPrefix(styles.Body.String(), builtIn("static/base.css")) || !strings.Contains(styles.Body.String(), builtIn("static/task.css")) {
		t.Errorf("%v: %.200s", err, styles.Body)
	}
}

// Each module that comes before the history delays its opening.
func TestNoPageIsLoadedBeforeTheHistory(t *testing.T) {
	first := readContents().FirstModules
	if !slices.Contains(first, "static/history.js") || slices.ContainsFunc(first, func(name string) bool { return strings.HasSuffix(name, "-page.js") }) {
		t.Errorf("the first modules are %v", first)
	}
}

func TestTheSessionStaysTextInThePage(t *testing.T) {
	if page := pageWith(t, `"><b>`); !strings.Contains(page, `content="&#34;&gt;&lt;b&gt;"`) {
		t.Errorf("the page begins %.400s", page)
	}
}

func TestOnlyStaticFilesAreServed(t *testing.T) {
	if script, err := serveFile(t, "main.js"); err != nil || !strings.Contains(script.Header().Get("Content-Type"), "javascript") {
		t.Errorf("main.js: %v, %v", script.Header(), err)
	}
	for _, name := range []string{"missing.js", "../index.html"} {
		if _, err := serveFile(t, name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// All pages are in one document, so one page's ID could hide another's.
func TestNoIDIsUsedTwice(t *testing.T) {
	seen := map[string]bool{}
	for _, match := range regexp.MustCompile(` id="([^"]+)"`).FindAllStringSubmatch(pageWith(t, ""), -1) {
		if seen[match[1]] {
			t.Errorf("#%s is there twice", match[1])
		}
		seen[match[1]] = true
	}
	if !seen["goal"] {
		t.Error("the pages are missing")
	}
}
