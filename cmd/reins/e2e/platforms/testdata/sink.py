"""A window with one text area, which prints each event that it gets as a line of JSON."""
import json
import sys
import time

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk

KINDS = {Gdk.EventType.BUTTON_PRESS: "press", Gdk.EventType.BUTTON_RELEASE: "release", Gdk.EventType.KEY_PRESS: "down", Gdk.EventType.KEY_RELEASE: "up"}


def tell(kind, **more):
    print(json.dumps({"kind": kind, "ms": time.time() * 1000, **more}), flush=True)


def heard(_, event):
    kind = KINDS.get(event.type)
    if kind in ("press", "release"):
        tell(kind, code=event.button.button, x=int(event.button.x), y=int(event.button.y))
    elif kind:
        tell(kind, code=event.key.hardware_keycode, ctrl=bool(event.key.state & Gdk.ModifierType.CONTROL_MASK))
    elif event.type == Gdk.EventType.SCROLL:
        tell("scroll", y=int(event.scroll.delta_y > 0 or event.scroll.direction == Gdk.ScrollDirection.DOWN))
    # The right button would open a menu.
    return kind == "press" and event.button.button != 1


GLib.set_prgname("sink")
window, view, paper = Gtk.Window(title="Sink", decorated=False, default_width=600, default_height=400), Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR), Gtk.CssProvider()
paper.load_from_data(b"text { background: #e8f0e0; }")
view.get_style_context().add_provider(paper, Gtk.STYLE_PROVIDER_PRIORITY_USER)
view.get_accessible().set_name("Notes")
view.connect("event", heard)
view.get_buffer().connect("insert-text", lambda _, at, text, size: tell("text", text=text))
# A long line would make every key slower than the last.
view.get_buffer().connect("changed", lambda text: text.get_char_count() == 200 and GLib.idle_add(text.set_text, "", priority=GLib.PRIORITY_HIGH))
window.add(Gtk.ScrolledWindow(child=view))


def grab(*_):
    """Asks for all shortcuts, as a virtual machine's window does."""
    window.get_display().get_default_seat().grab(window.get_window(), Gdk.SeatCapabilities.KEYBOARD, True, None, None, None)
    window.get_display().sync()
    tell("grab")


if len(sys.argv) > 1:
    window.set_title(sys.argv[1])
    window.connect("focus-in-event", grab)
window.show_all()
Gtk.main()
