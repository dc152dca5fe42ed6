package locate

import (
	"image"

	"reins/tools"
	"reins/tools/desktop"
)

// arrowHeight is the room that each scroll arrow takes in a menu that is too long for the screen.
const arrowHeight = 26

// scrollingMenus returns the part in which each such menu shows its items, by the items' left edge.
// GTK says of all the items that they show, also of those under an arrow.
func scrollingMenus(env *tools.Env, elements []desktop.Element, listed []desktop.Window) map[int]image.Rectangle {
	menus := map[int]image.Rectangle{}
	for _, e := range elements {
		if e.InMenu {
			menus[e.Bounds.Min.X] = menus[e.Bounds.Min.X].Union(e.Bounds)
		}
	}
	for edge, items := range menus {
		room := env.Seat.Desktop().Bounds()
		popup, err := windowAt(env, Center(items.Intersect(room)))
		if err == nil && !popup.Bounds.Empty() && !hasWindow(listed, popup.ID) {
			room = room.Intersect(popup.Bounds)
		}
		if items.Dy() <= room.Dy()+arrowHeight/2 {
			delete(menus, edge)
			continue
		}
		room.Min.Y, room.Max.Y = room.Min.Y+arrowHeight, room.Max.Y-arrowHeight
		menus[edge] = room
	}
	return menus
}
