package web

import (
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	skippedTags = []string{"script", "style", "noscript", "template", "svg", "iframe", "select"}
	// breaks says what sets an element's text apart from what stands before it.
	breaks = map[string]string{
		"title": "# ", "h1": "\n\n# ", "h2": "\n\n## ", "h3": "\n\n### ", "h4": "\n\n#### ", "h5": "\n\n#### ", "h6": "\n\n#### ",
		"p": "\n\n", "pre": "\n\n", "blockquote": "\n\n", "table": "\n\n", "ul": "\n", "ol": "\n", "li": "\n- ", "td": " | ", "th": " | ",
		"br": "\n", "div": "\n", "tr": "\n", "dt": "\n", "dd": "\n", "hr": "\n", "section": "\n", "article": "\n", "main": "\n",
		"header": "\n", "footer": "\n", "nav": "\n", "aside": "\n", "form": "\n", "figcaption": "\n",
	}
	spaces     = regexp.MustCompile(`\s+`)
	blankLines = regexp.MustCompile(`[ \t]*\n(?:[ \t]*\n)+`)
)

// pageText keeps a page's headings, lists, tables and links, and drops what nobody would read.
func pageText(page io.Reader, base *url.URL) (string, error) {
	root, err := html.Parse(page)
	if err != nil {
		return "", err
	}
	w := textWriter{base: base}
	w.write(root, false)
	return strings.TrimSpace(blankLines.ReplaceAllString(string(w.text), "\n\n")), nil
}

type textWriter struct {
	base *url.URL
	text []byte
}

func attribute(node *html.Node, name string) (value string, present bool) {
	at := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
	if at < 0 {
		return "", false
	}
	return node.Attr[at].Val, true
}

func (w *textWriter) write(node *html.Node, verbatim bool) {
	if node.Type == html.TextNode {
		w.words(node.Data, verbatim)
		return
	}
	if _, hidden := attribute(node, "hidden"); hidden || node.Type == html.CommentNode || slices.Contains(skippedTags, node.Data) {
		return
	}
	before := breaks[node.Data]
	if before == "\n" && w.endsWith("\n") {
		before = ""
	}
	w.text = append(w.text, before...)
	start := len(w.text)
	if alt, _ := attribute(node, "alt"); node.Data == "img" {
		w.words(alt, false)
	}
	for child := range node.ChildNodes() {
		w.write(child, verbatim || node.Data == "pre")
	}
	if href, _ := attribute(node, "href"); node.Data == "a" && len(w.text) > start && !strings.HasPrefix(href, "#") {
		if link, err := w.base.Parse(href); err == nil && strings.HasPrefix(link.Scheme, "http") {
			w.text = append(w.text, " <"+link.String()+">"...)
		}
	}
	if (node.Data == "title" || strings.HasPrefix(breaks[node.Data], "\n")) && !w.endsWith("\n") && node.Data != "li" {
		w.text = append(w.text, '\n')
	}
}

func (w *textWriter) endsWith(oneOf string) bool {
	return len(w.text) == 0 || strings.IndexByte(oneOf, w.text[len(w.text)-1]) >= 0
}

func (w *textWriter) words(text string, verbatim bool) {
	if !verbatim {
		text = spaces.ReplaceAllString(text, " ")
		if w.endsWith(" \n") {
			text = strings.TrimPrefix(text, " ")
		}
	}
	w.text = append(w.text, text...)
}
