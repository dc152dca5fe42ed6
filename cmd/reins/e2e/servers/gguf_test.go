//go:build servers && linux

package servers

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// ggufAlignment is the format's default for the data of each tensor.
const ggufAlignment = 32

// The format's numbers for the types of values.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufBool    uint32 = 7
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

// gguf builds a model's file, in version 3 of the format.
type gguf struct {
	settings, index, data     bytes.Buffer
	settingCount, tensorCount uint64
}

// put writes values of a fixed size, and strings with their length.
func put(to *bytes.Buffer, values ...any) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			put(to, uint64(len(text)), []byte(text))
		} else if err := binary.Write(to, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func pad(buffer *bytes.Buffer) {
	buffer.Write(make([]byte, -buffer.Len()&(ggufAlignment-1)))
}

func (g *gguf) set(key string, value any) {
	g.settingCount++
	put(&g.settings, key)
	switch value := value.(type) {
	case int:
		put(&g.settings, ggufUint32, uint32(value))
	case float32:
		put(&g.settings, ggufFloat32, value)
	case bool:
		put(&g.settings, ggufBool, value)
	case string:
		put(&g.settings, ggufString, value)
	case []int32:
		put(&g.settings, ggufArray, ggufInt32, uint64(len(value)), value)
	case []float32:
		put(&g.settings, ggufArray, ggufFloat32, uint64(len(value)), value)
	case []string:
		put(&g.settings, ggufArray, ggufString, uint64(len(value)))
		for _, text := range value {
			put(&g.settings, text)
		}
	default:
		panic(fmt.Sprintf("%s is a %T", key, value))
	}
}

// addTensor adds rows of 32-bit numbers. One row makes a vector.
func (g *gguf) addTensor(name string, rows [][dimensions]float32) {
	const float32Tensor = uint32(0)
	shape := []uint64{dimensions}
	if len(rows) > 1 {
		shape = append(shape, uint64(len(rows)))
	}
	g.tensorCount++
	put(&g.index, name, uint32(len(shape)), shape, float32Tensor, uint64(g.data.Len()))
	put(&g.data, rows)
	pad(&g.data)
}

func (g *gguf) bytes() []byte {
	var file bytes.Buffer
	put(&file, []byte("GGUF"), uint32(3), g.tensorCount, g.settingCount, g.settings.Bytes(), g.index.Bytes())
	pad(&file)
	return append(file.Bytes(), g.data.Bytes()...)
}
