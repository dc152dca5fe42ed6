package atspi

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/godbus/dbus/v5"
)

func TestTheLibraryReadsOurCalls(t *testing.T) {
	for _, args := range [][]any{nil, {int32(-1), uint32(7)}, {"Zoë", int32(3), ""}} {
		message, err := dbus.DecodeMessage(bytes.NewReader(encodeCall(9, "/a/b", textInterface+".GetText", args)))
		if err != nil {
			t.Fatal(err)
		}
		if message.Serial() != 9 || message.Headers[dbus.FieldMember].Value() != "GetText" || len(args) > 0 && !reflect.DeepEqual(message.Body, args) {
			t.Errorf("%v became %v", args, message)
		}
	}
}

func encodeReply(t *testing.T, value any) []byte {
	message := dbus.Message{Type: dbus.TypeMethodReply, Body: []any{value}, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldReplySerial: dbus.MakeVariant(uint32(9)), dbus.FieldSender: dbus.MakeVariant(":1.2"), dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(value)),
	}}
	var data bytes.Buffer
	if err := message.EncodeTo(&data, le); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestTheLibrarysRepliesAreReadUnlessTheyAreCutShort(t *testing.T) {
	nodes := []node{{":1.2", "/a"}, {":1.23", "/b/c"}}
	for _, value := range []any{"Zoë", int32(-2), uint32(3), []uint32{1, 2}, box{1, -2, 3, 4}, nodes[0], nodes, []relation{{2, nodes}, {10, nil}, {11, nodes[:1]}}} {
		for _, data := range [][]byte{encodeReply(t, value), encodeReply(t, dbus.MakeVariant(value))} {
			result := reflect.New(reflect.TypeOf(value))
			length, _ := messageLength(data)
			if r := parseReply(data); length != len(data) || r.to != 9 || !r.store([]any{result.Interface()}) || !reflect.DeepEqual(result.Elem().Interface(), value) {
				t.Errorf("%v was read as %v", value, result.Elem())
			}
			for end := fixedHeader; end < len(data); end++ {
				if parseReply(data[:end]).store([]any{result.Interface()}) {
					t.Errorf("%v was read from %d bytes of %d", value, end, len(data))
				}
			}
		}
	}
	if parseReply(encodeReply(t, "text")).store([]any{new(int32)}) {
		t.Error("a text was read as a number")
	}
}
