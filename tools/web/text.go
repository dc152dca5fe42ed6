package web

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/url"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// unseen selects what a reader of the page would not see.
const unseen = `[hidden], template, svg, select, img[src^="data:"]`

// decode reads bytes in the named encoding, unless they begin with a byte-order mark.
func decode(data []byte, encoding string) (io.Reader, error) {
	return charset.NewReader(bytes.NewReader(data), mime.FormatMediaType("text/plain", map[string]string{"charset": encoding}))
}

func plainText(data []byte, encoding string) (string, error) {
	decoded, err := decode(data, cmp.Or(encoding, "utf-8"))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(decoded)
	return string(text), err
}

// parsePage takes the encoding that the server named, or else the page's own. Only a page that names none is guessed at.
func parsePage(data []byte, encoding string) (*html.Node, error) {
	encoding = cmp.Or(encoding, declaredEncoding(data))
	if encoding == "" {
		return dom.Parse(bytes.NewReader(data))
	}
	decoded, err := decode(data, encoding)
	if err != nil {
		return nil, err
	}
	return html.Parse(decoded)
}

// declaredEncoding finds a page's meta element wherever it stands, as browsers do. The library looks only at the start of what it is given.
func declaredEncoding(data []byte) string {
	for tokens := html.NewTokenizer(bytes.NewReader(data)); tokens.Next() != html.ErrorToken; {
		tag := bytes.ToLower(tokens.Raw())
		if bytes.HasPrefix(tag, []byte("<meta")) && bytes.Contains(tag, []byte("charset")) {
			_, name, _ := charset.DetermineEncoding(tag, "")
			return name
		}
	}
	return ""
}

// pageText returns a page as Markdown. Of an article it keeps only the article, and of any other page, such as an index, all.
func pageText(data []byte, encoding string, address *url.URL) (string, error) {
	page, err := parsePage(data, encoding)
	if err != nil {
		return "", err
	}
	dom.RemoveNodes(dom.QuerySelectorAll(page, unseen), nil)
	// Markdown has no raised text, and 10² must not read as 102.
	for _, raised := range dom.GetElementsByTagName(page, "sup") {
		dom.PrependChild(raised, dom.CreateTextNode("^"))
	}
	heading := ""
	if title := dom.QuerySelector(page, "title"); title != nil {
		heading = "# " + strings.Join(strings.Fields(dom.TextContent(title)), " ") + "\n\n"
	}
	if readability.CheckDocument(page) {
		article, err := readability.FromDocument(page, address)
		if err == nil && article.Node != nil {
			page, heading = article.Node, heading+"[The page's main text, without its menus and margins.]\n\n"
		}
	}
	markdown := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), strikethrough.NewStrikethroughPlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithHeaderPromotion(true)),
	))
	markdown.Register.TagType("button", converter.TagTypeBlock, converter.PriorityStandard)
	text, err := markdown.ConvertNode(page, converter.WithDomain(address.String()))
	return heading + string(text), err
}
