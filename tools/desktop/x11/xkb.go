//go:build linux

package x11

import "reins/tools/desktop"

// The part of the keyboard extension that reins uses; xgb has no package for it.
const (
	xkbName = "XKEYBOARD"

	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
	xkbSetMap         = 9
	xkbGetKbdByName   = 23

	xkbCoreKeyboard = 0x100
	xkbKeyTypes     = 1
	xkbKeySyms      = 2
	// xkbTwoLevel is the key type, present in every keymap, that looks at Shift alone.
	xkbTwoLevel = 1
)

// xkbMap is the symbols of the XTEST keyboard. That device has a keymap of its
// own, which may differ from the person's and is the one that reins's keys use.
type xkbMap struct {
	first, last byte
	types       []xkbType
	keys        [256]xkbKey
}

// xkbType says which level each combination of the modifiers in mask selects.
type xkbType struct {
	mask   byte
	levels map[byte]int
}

type xkbKey struct {
	types     [4]byte // of each group
	groupInfo byte
	width     byte
	symbols   []desktop.Key // width for each group
}

// symbol returns what the key gives in the first group.
func (m *xkbMap) symbol(code int, modifiers byte) desktop.Key { return m.symbolIn(0, code, modifiers) }

// symbolIn returns what the key gives in a group. A key that has fewer groups wraps around.
func (m *xkbMap) symbolIn(group, code int, modifiers byte) desktop.Key {
	key := m.keys[code]
	if len(key.symbols) == 0 {
		return 0
	}
	group %= key.groups()
	keyType := m.types[key.types[group]]
	if level := keyType.levels[modifiers&keyType.mask]; level < int(key.width) {
		return key.symbols[group*int(key.width)+level]
	}
	return 0
}

func (k xkbKey) groups() int { return len(k.symbols) / max(1, int(k.width)) }

func (d *Display) readMap() (*xkbMap, error) { return d.readMapOf(d.devices.keyboard) }

func (d *Display) readMapOf(device uint16) (*xkbMap, error) {
	body := make([]byte, 24)
	le.PutUint16(body, device)
	le.PutUint16(body[2:], xkbKeyTypes|xkbKeySyms)
	reply, err := d.conn.Request(xkbName, xkbGetMap, body, true)
	if err != nil {
		return nil, err
	}
	m := &xkbMap{first: reply[10], last: reply[11]}
	typeCount, firstKey, keyCount := reply[15], int(reply[17]), int(reply[20])
	data := reply[40:]
	for range typeCount {
		keyType := xkbType{mask: data[0], levels: map[byte]int{}}
		entries, hasPreserve := int(data[5]), int(data[6])
		data = data[8:]
		for range entries {
			if active := data[0] != 0; active {
				keyType.levels[data[1]] = int(data[2])
			}
			data = data[8:]
		}
		data = data[4*entries*hasPreserve:]
		m.types = append(m.types, keyType)
	}
	copy(m.keys[firstKey:], parseKeys(data, keyCount))
	return m, nil
}

// parseKeys reads the symbols of up to count keys, as both GetMap's reply and SetMap hold them.
func parseKeys(data []byte, count int) (keys []xkbKey) {
	const headSize = 8
	for len(keys) < count && len(data) >= headSize {
		key := xkbKey{types: [4]byte(data), groupInfo: data[4], width: data[5]}
		symbols := int(le.Uint16(data[6:]))
		data = data[headSize:]
		for range min(symbols, len(data)/4) {
			key.symbols = append(key.symbols, desktop.Key(le.Uint32(data)))
			data = data[4:]
		}
		keys = append(keys, key)
	}
	return keys
}

// writeKeys stores the keys from one code to another in a single request, as
// each change of the keymap stalls the window manager.
func (d *Display) writeKeys(m *xkbMap, from, to int) error {
	body := make([]byte, 32)
	le.PutUint16(body, d.devices.keyboard)
	le.PutUint16(body[2:], xkbKeySyms)
	body[6], body[7] = m.first, m.last
	body[10], body[11] = byte(from), byte(to-from+1)
	total := 0
	for _, key := range m.keys[from : to+1] {
		body = append(append(body, key.types[:]...), key.groupInfo, key.width)
		body = le.AppendUint16(body, uint16(len(key.symbols)))
		for _, symbol := range key.symbols {
			body = le.AppendUint32(body, uint32(symbol))
		}
		total += len(key.symbols)
	}
	le.PutUint16(body[12:], uint16(total))
	_, err := d.conn.Request(xkbName, xkbSetMap, body, false)
	return err
}

// Locks are the locked modifiers, such as CapsLock's, and the locked group.
type Locks struct {
	Modifiers byte `json:"modifiers,omitempty"`
	Group     byte `json:"group,omitempty"`
}

// Locks returns the keyboard's locks.
func (d *Display) Locks() (Locks, error) {
	reply, err := d.conn.Request(xkbName, xkbGetState, le.AppendUint32(nil, xkbCoreKeyboard), true)
	if err != nil {
		return Locks{}, err
	}
	return Locks{Modifiers: reply[11], Group: reply[13]}, nil
}

// SetLocks sets the group, and those locked modifiers that are in affect.
func (d *Display) SetLocks(affect byte, locks Locks) error {
	body := make([]byte, 12)
	le.PutUint16(body, xkbCoreKeyboard)
	body[2], body[3], body[4], body[5] = affect, locks.Modifiers&affect, 1, locks.Group
	_, err := d.conn.Request(xkbName, xkbLatchLockState, body, false)
	return err
}
