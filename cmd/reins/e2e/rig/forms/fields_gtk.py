"""Fields that change what is typed into them, in GTK 3 or 4. F5 prints their values, as one line of JSON."""
import json
import sys

import gi

version = sys.argv[1]
gi.require_versions({"Gtk": version, "Gdk": version})
from gi.repository import Gdk, GLib, Gtk

Gtk.init(*([] if version == "4.0" else [[]]))
window, grid = Gtk.Window(title="Fields"), Gtk.Grid(row_spacing=4, column_spacing=8)


def complete(entry, word, **how):
    words = Gtk.ListStore(str)
    words.append([word])
    entry.set_completion(Gtk.EntryCompletion(model=words, **how))
    entry.get_completion().set_text_column(0)


name, code, password, city = Gtk.Entry(), Gtk.Entry(max_length=4), Gtk.Entry(visibility=False), Gtk.ComboBoxText.new_with_entry()
complete(name, "Annabel", inline_completion=True, popup_completion=False)
complete(city.get_child(), "Bonn")
amount, notes = Gtk.SpinButton.new_with_range(0, 100, 0.01), Gtk.TextView(width_request=300, height_request=80)
text = notes.get_buffer()
for row, (label, field) in enumerate({"Name": name, "Code": code, "Password": password, "City": city, "Amount": amount, "Notes": notes}.items()):
    grid.attach(Gtk.Label(label=label, mnemonic_widget=field), 0, row, 1, 1)
    grid.attach(Gtk.ScrolledWindow(child=notes, min_content_height=80) if field is notes else field, 1, row, 1, 1)


def pressed(key):
    if key == Gdk.KEY_Return and notes.has_focus():
        text.insert_at_cursor("\n    ")
    elif key == Gdk.KEY_quotedbl and notes.has_focus():
        text.insert_at_cursor("“")
    elif key == Gdk.KEY_F5:
        print(json.dumps({
            "Name": name.get_text(), "Code": code.get_text(), "Password": password.get_text(), "City": city.get_active_text(),
            "Amount": f"{amount.get_value():g}", "Notes": text.get_text(*text.get_bounds(), True),
        }), flush=True)
    else:
        return False
    return True


if version == "4.0":
    keys = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
    keys.connect("key-pressed", lambda _, key, *rest: pressed(key))
    window.add_controller(keys)
    window.set_child(grid)
    window.present()
else:
    window.connect("key-press-event", lambda _, event: pressed(event.keyval))
    window.add(grid)
    window.show_all()
GLib.MainLoop().run()
