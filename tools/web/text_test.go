package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"reins/tools/tooltest"
)

func TestAPageIsDecodedAsItSaysWhereverItSaysSo(t *testing.T) {
	longHead := "<!DOCTYPE html><head><style>" + strings.Repeat("p { color: red } ", 200) + "</style>"
	for encoding, word := range map[string]string{"windows-1251": "Цена", "windows-1250": "Łódź", "shift_jis": "請求書", "iso-8859-15": "5 €", "utf-8": "Köln"} {
		codec, _ := htmlindex.Get(encoding)
		encoded, _ := codec.NewEncoder().String(word)
		for name, answer := range map[string]struct{ contentType, meta string }{
			"in the header":        {"text/html; charset=" + encoding, `<meta charset="koi8-r">`},
			"late in the page":     {"text/html", `<META CHARSET="` + encoding + `">`},
			"late, in an old form": {"text/html", `<meta http-equiv="Content-Type" content="text/html; charset=` + encoding + `">`},
		} {
			address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", answer.contentType)
				fmt.Fprint(w, longHead, answer.meta, "</head><p>", encoded)
			})
			if text, err := fetchPage(t, tooltest.NewEnv(t), address); err != nil || text != word {
				t.Errorf("with %s %s, got %q, %v", encoding, name, text, err)
			}
		}
	}
}

func TestWhatIsKeptOfAPage(t *testing.T) {
	paragraph := "<p>" + strings.Repeat("The river rose all night, and the town moved its stores uphill. ", 8) + "</p>"
	address, _ := url.Parse("https://example.org/news/today")
	for name, c := range map[string]struct {
		page          string
		kept, leftOut []string
	}{
		"an article": {
			page: `<title>Flood</title><nav><a href=/shop>Shop</a></nav><article>` + paragraph + paragraph + `<p>See <a href=map>the map</a>.</p></article>`,
			kept: []string{"# Flood\n", "The river rose", "[the map](https://example.org/news/map)"}, leftOut: []string{"Shop"},
		},
		"an index": {
			page: `<nav><a href=next?page=2>Next</a></nav><table><tr><th>Item<th>Price<tr><td>Nuts & bolts_2<td>5 * 6</table><select><option>Peru</select>`,
			kept: []string{"[Next](https://example.org/news/next?page=2)", "| Nuts & bolts_2 | 5 * 6 |"}, leftOut: []string{"Peru"},
		},
		"marks that change the meaning": {page: `<p>10<sup>2</sup> at <del>$20</del> $15<button>Buy</button><button>Ask</button>`, kept: []string{"10^2 at ~~$20~~ $15", "Buy\n"}},
		"a page that names no encoding": {page: `<p>Grüße aus Köln`, kept: []string{"Grüße aus Köln"}},
	} {
		text, err := pageText([]byte(c.page), "", address)
		for _, part := range c.kept {
			if err != nil || !strings.Contains(text, part) {
				t.Errorf("%s lacks %q: %q, %v", name, part, text, err)
			}
		}
		for _, part := range c.leftOut {
			if strings.Contains(text, part) {
				t.Errorf("%s has %q: %q", name, part, text)
			}
		}
	}
}
