//go:build linux

package wayland

import (
	"image"
	"slices"
	"sync"
)

// Box is a rectangle as compositors give it in JSON.
type Box struct{ X, Y, Width, Height int }

// Rectangle converts it.
func (b Box) Rectangle() image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

// output is a monitor, in the compositor's logical pixels.
type output struct {
	name      uint32
	id        object
	area      image.Rectangle
	transform uint32
}

type outputs struct {
	mu      sync.Mutex
	manager object // 0 until the first ones are known
	list    []*output
	changes uint64
}

func (c *Conn) watchOutputs() error {
	ids, err := c.bind("zxdg_output_manager_v1")
	if err != nil {
		return err
	}
	c.outputs.mu.Lock()
	c.outputs.manager = ids[0]
	known := slices.Clone(c.outputs.list)
	c.outputs.mu.Unlock()
	for _, o := range known {
		c.follow(o, ids[0])
	}
	return c.Sync()
}

func (c *Conn) addOutput(name uint32) {
	o := &output{name: name}
	c.outputs.mu.Lock()
	c.outputs.list = append(c.outputs.list, o)
	manager := c.outputs.manager
	c.outputs.mu.Unlock()
	if manager != 0 {
		c.follow(o, manager)
	}
}

func (c *Conn) follow(o *output, manager object) {
	const geometry, position, size, getXDGOutput = 0, 0, 1, 1
	id := c.create(c.registry, 0, func(opcode uint16, event *message) {
		if opcode == geometry {
			transform := le.Uint32(event.data[len(event.data)-4:])
			c.outputs.change(o, func() { o.transform = transform })
		}
	}, number(o.name), text("wl_output"), number(1), newID)
	c.outputs.change(o, func() { o.id = id })
	c.create(manager, getXDGOutput, func(opcode uint16, event *message) {
		if opcode > size {
			return
		}
		told := image.Pt(int(int32(event.number())), int(int32(event.number())))
		c.outputs.change(o, func() {
			if opcode == position {
				o.area = o.area.Add(told.Sub(o.area.Min))
			} else {
				o.area.Max = o.area.Min.Add(told)
			}
		})
	}, newID, number(id))
}

func (all *outputs) change(o *output, apply func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	before := *o
	apply()
	if *o != before {
		all.changes++
	}
}

func (all *outputs) remove(name uint32) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if at := slices.IndexFunc(all.list, func(o *output) bool { return o.name == name }); at >= 0 {
		all.list, all.changes = slices.Delete(all.list, at, at+1), all.changes+1
	}
}

// snapshot returns the monitors, counted from the corner of the box around them, and that box in the compositor's terms.
func (all *outputs) snapshot() (list []output, box image.Rectangle) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, o := range all.list {
		if !o.area.Empty() {
			list, box = append(list, *o), box.Union(o.area)
		}
	}
	for i := range list {
		list[i].area = list[i].area.Sub(box.Min)
	}
	return list, box
}

// Origin is where reins's 0,0 lies in the compositor's coordinates.
func (c *Conn) Origin() image.Point {
	_, box := c.outputs.snapshot()
	return box.Min
}

// Bounds returns the box around all monitors.
func (c *Conn) Bounds() image.Rectangle {
	_, box := c.outputs.snapshot()
	return box.Sub(box.Min)
}

// Layout counts the changes of monitors.
func (c *Conn) Layout() uint64 {
	c.outputs.mu.Lock()
	defer c.outputs.mu.Unlock()
	return 1 + c.outputs.changes
}

// Monitors returns each monitor's part of the screen.
func (c *Conn) Monitors() (monitors []image.Rectangle, err error) {
	err = c.Sync()
	list, _ := c.outputs.snapshot()
	for _, o := range list {
		monitors = append(monitors, o.area)
	}
	return monitors, err
}
