package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// Encoded is the argument that names a file's encoding, which is never guessed.
type Encoded struct {
	Encoding string `json:"encoding,omitempty" jsonschema:"such as windows-1252, if it is not UTF-8"`
}

// Charset is how a file's bytes stand for text.
type Charset struct {
	name  string
	Mark  string // the byte-order mark that the file begins with, or ""
	Codec encoding.Encoding
}

// UTF-8 passes unchanged, since its decoder would replace the faulty bytes that must be reported.
var plainUTF8 = Charset{name: "UTF-8", Codec: encoding.Nop}

var markedCharsets = []Charset{
	{name: "UTF-8", Mark: "\xef\xbb\xbf", Codec: encoding.Nop},
	{name: "UTF-16", Mark: "\xff\xfe", Codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{name: "UTF-16", Mark: "\xfe\xff", Codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Charset returns what the byte-order mark at a file's start says, or else the argument, or else UTF-8.
func (e Encoded) Charset(start []byte) (Charset, error) {
	for _, marked := range markedCharsets {
		if bytes.HasPrefix(start, []byte(marked.Mark)) {
			return marked, nil
		}
	}
	codec, err := htmlindex.Get(e.Encoding)
	switch {
	case e.Encoding == "" || codec == unicode.UTF8:
		return plainUTF8, nil
	case err != nil:
		return Charset{}, fmt.Errorf("unknown encoding %q: use a name such as windows-1252, shift_jis or utf-16le", e.Encoding)
	}
	return Charset{name: e.Encoding, Codec: codec}, nil
}

// CheckEncoding refuses a name that is not known.
func (e Encoded) CheckEncoding() error {
	_, err := e.Charset(nil)
	return err
}

// DescribeEncoding gives the words that follow a file's name, or "".
func (e Encoded) DescribeEncoding() string {
	if e.Encoding == "" {
		return ""
	}
	return " as " + e.Encoding
}

// Check fails for decoded text that is not what the file says.
func (c Charset) Check(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("it is not text, or is UTF-16 with no byte-order mark: for that, set encoding to utf-16le or utf-16be")
	}
	for at, r := range text {
		// A decoder leaves U+FFFD for bytes that it cannot read. In UTF-8 it may be the file's own.
		if r != utf8.RuneError || c.Codec == encoding.Nop && strings.HasPrefix(text[at:], "\uFFFD") {
			continue
		}
		line := strings.Count(text[:at], "\n") + 1
		if c.Mark != "" {
			return fmt.Errorf("it is marked as %s, but line %d of the text is not", c.name, line)
		}
		return fmt.Errorf("line %d of the text is not %s: set encoding to the file's own, such as windows-1252", line, c.name)
	}
	return nil
}

// Decode returns a whole file's text, and fails unless encode would give the same bytes back.
func (c Charset) Decode(data []byte) (string, error) {
	text, err := c.Codec.NewDecoder().String(string(data[len(c.Mark):]))
	if err != nil {
		return "", err
	}
	if err := c.Check(text); err != nil {
		return "", err
	}
	if again, err := c.Encode(text); err != nil || !bytes.Equal(again, data) {
		return "", fmt.Errorf("saving it as %s would change other bytes too", c.name)
	}
	return text, nil
}

// Encode returns the bytes of a file that has this text.
func (c Charset) Encode(text string) ([]byte, error) {
	data, err := c.Codec.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the new text has a character that %s lacks", c.name)
	}
	return append([]byte(c.Mark), data...), nil
}
