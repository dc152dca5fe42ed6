package atspi

import (
	"encoding/binary"
	"strings"

	"github.com/godbus/dbus/v5"
)

// This is D-Bus's wire format for the few plain types that most calls have. The library
// takes longer over each message than the application does, as it goes by reflection.

var le = binary.LittleEndian

// The kinds of message, and the fields of a header.
const (
	methodCall, methodReturn = 1, 2

	pathField, interfaceField, memberField, replySerialField, signatureField = 1, 2, 3, 5, 8
)

// fixedHeader is the length of a message up to its header's fields.
const fixedHeader = 16

// box is a rectangle as AT-SPI gives it.
type box struct{ X, Y, Width, Height int32 }

// signatureOf returns the signature of arguments, or of the results that they point to. ok is false unless all are plain.
func signatureOf(values []any) (signature string, ok bool) {
	for _, value := range values {
		switch value.(type) {
		case string, *string:
			signature += "s"
		case int32, *int32:
			signature += "i"
		case uint32, *uint32:
			signature += "u"
		case *[]uint32:
			signature += "au"
		case *box:
			signature += "(iiii)"
		case *node:
			signature += "(so)"
		case *[]node:
			signature += "a(so)"
		case *[]relation:
			signature += "a(ua(so))"
		default:
			return "", false
		}
	}
	return signature, true
}

func padded(data []byte, to int) []byte { return append(data, make([]byte, -len(data)&(to-1))...) }

func appendString(data []byte, text string) []byte {
	return append(append(le.AppendUint32(padded(data, 4), uint32(len(text))), text...), 0)
}

// encodeCall returns a method call whose arguments are plain.
func encodeCall(serial uint32, path dbus.ObjectPath, method string, args []any) []byte {
	data := append(make([]byte, 0, 256), 'l', methodCall, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	field := func(code, kind byte) []byte { return append(padded(data, 8), code, 1, kind, 0) }
	dot := strings.LastIndexByte(method, '.')
	data = appendString(field(pathField, 'o'), string(path))
	data = appendString(field(interfaceField, 's'), method[:dot])
	data = appendString(field(memberField, 's'), method[dot+1:])
	signature, _ := signatureOf(args)
	data = append(append(append(field(signatureField, 'g'), byte(len(signature))), signature...), 0)
	le.PutUint32(data[12:], uint32(len(data)-fixedHeader))
	data = padded(data, 8)
	header := len(data)
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			data = appendString(data, arg)
		case int32:
			data = le.AppendUint32(padded(data, 4), uint32(arg))
		case uint32:
			data = le.AppendUint32(padded(data, 4), arg)
		}
	}
	le.PutUint32(data[4:], uint32(len(data)-header))
	le.PutUint32(data[8:], serial)
	return data
}

// messageLength returns that of a whole message by its fixed header. ok is false for one that cannot be read.
func messageLength(header []byte) (length int, ok bool) {
	const longest = 128 << 20 // by the specification
	whole := fixedHeader + (uint64(le.Uint32(header[12:]))+7)&^7 + uint64(le.Uint32(header[4:]))
	return int(whole), header[0] == 'l' && whole <= longest
}

// reply reads a message from its start to its end. Past the end it reads zeros, and is broken.
type reply struct {
	data   []byte
	at     int
	broken bool
	// to is the serial of the call that it answers, or 0.
	to        uint32
	signature string
}

// parseReply reads a whole message's header.
func parseReply(message []byte) *reply {
	r := &reply{data: message, at: fixedHeader - 4}
	r.array(8, func() {
		r.take(8, 0)
		code, kind := r.take(1, 1)[0], r.typeCodes()
		switch {
		case kind == "u" && code == replySerialField:
			r.to = r.uint32()
		case kind == "u":
			r.uint32()
		case kind == "g" && code == signatureField:
			r.signature = r.typeCodes()
		case kind == "s" || kind == "o":
			r.string()
		default:
			r.broken = true
		}
	})
	r.take(8, 0)
	r.broken = r.broken || message[1] != methodReturn
	return r
}

// store reads the body into plain results, each of which may have come in a variant. It leaves them alone unless it has their types.
func (r *reply) store(results []any) bool {
	if r.signature == "v" {
		r.signature = r.typeCodes()
	}
	if wanted, _ := signatureOf(results); r.broken || r.signature != wanted {
		return false
	}
	for _, result := range results {
		switch result := result.(type) {
		case *string:
			*result = r.string()
		case *int32:
			*result = r.int32()
		case *uint32:
			*result = r.uint32()
		case *[]uint32:
			r.array(4, func() { *result = append(*result, r.uint32()) })
		case *box:
			r.take(8, 0)
			*result = box{r.int32(), r.int32(), r.int32(), r.int32()}
		case *node:
			*result = r.node()
		case *[]node:
			*result = r.nodes()
		case *[]relation:
			r.array(8, func() {
				r.take(8, 0)
				*result = append(*result, relation{r.uint32(), r.nodes()})
			})
		}
	}
	return !r.broken
}

// take skips to a multiple of alignment, and returns the next bytes.
func (r *reply) take(alignment, count int) []byte {
	r.at += -r.at & (alignment - 1)
	if r.broken || count < 0 || count > len(r.data)-r.at {
		r.broken = true
		return make([]byte, 4)
	}
	r.at += count
	return r.data[r.at-count : r.at]
}

func (r *reply) uint32() uint32 { return le.Uint32(r.take(4, 4)) }
func (r *reply) int32() int32   { return int32(r.uint32()) }

func (r *reply) string() string    { return r.terminated(int(r.int32())) }
func (r *reply) typeCodes() string { return r.terminated(int(r.take(1, 1)[0])) }

func (r *reply) terminated(length int) string {
	text := r.take(1, length)
	if r.take(1, 1); r.broken {
		return ""
	}
	return string(text)
}

func (r *reply) array(alignment int, element func()) {
	length := int(r.int32())
	r.take(alignment, 0)
	for end := r.at + length; r.at < end && !r.broken; {
		element()
	}
}

func (r *reply) node() node {
	r.take(8, 0)
	return node{r.string(), dbus.ObjectPath(r.string())}
}

func (r *reply) nodes() (nodes []node) {
	r.array(8, func() { nodes = append(nodes, r.node()) })
	return nodes
}
