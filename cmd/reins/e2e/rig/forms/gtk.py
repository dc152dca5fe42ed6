"""The tests' form in GTK 3. Send, or F5, prints what it holds, as one line of JSON."""
import json

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk

GLib.set_prgname("gtkform")
window, grid = Gtk.Window(title="Form"), Gtk.Grid(row_spacing=8, column_spacing=8, margin=16)
name, password, notes = Gtk.Entry(), Gtk.Entry(visibility=False), Gtk.TextView()
agree, send = Gtk.CheckButton(label="Agree"), Gtk.Button(label="Send")
for row, (text, field) in enumerate([("Name", name), ("Password", password), ("Notes", notes)]):
    grid.attach(Gtk.Label(label=text, mnemonic_widget=field), 0, row, 1, 1)
for row, widget in enumerate([name, password, Gtk.ScrolledWindow(child=notes, min_content_width=300, min_content_height=80), agree, send]):
    grid.attach(widget, 1, row, 1, 1)
items = Gtk.ListStore(str)
for n in range(5000):
    items.append([f"Item {n}"])
table = Gtk.TreeView(model=items, headers_visible=False)
table.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=0))
grid.attach(Gtk.ScrolledWindow(child=table, min_content_width=120), 2, 0, 1, 5)


def report(_):
    held = {"name": name.get_text(), "password": password.get_text(), "notes": notes.get_buffer().props.text, "agree": agree.get_active()}
    print(json.dumps(held), flush=True)


send.connect("clicked", report)
window.connect("key-press-event", lambda _, key: key.keyval == Gdk.KEY_F5 and report(key))
window.add(grid)
window.show_all()
Gtk.main()
