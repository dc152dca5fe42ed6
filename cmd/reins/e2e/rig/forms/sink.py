"""A window "Sink" with one field, in the toolkit that the argument names. Enter prints the field's text, and empties it."""
import ctypes
import locale
import os
import sys


def report(text):
    print(text, flush=True)


def gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    Gtk.init(*([] if version == "4.0" else [[]]))
    window, field = Gtk.Window(title="Sink"), Gtk.Entry(visible=True)
    field.connect("activate", lambda _: (report(field.get_text()), field.set_text("")))
    window.set_child(field) if version == "4.0" else window.add(field)
    window.present()
    GLib.MainLoop().run()


def qt(package):
    widgets = __import__(package + ".QtWidgets").QtWidgets
    app = widgets.QApplication(["sink"])
    field = widgets.QLineEdit(windowTitle="Sink")
    field.returnPressed.connect(lambda: (report(field.text()), field.clear()))
    field.show()
    app.exec()


def wx():
    import wx

    app = wx.App()
    window = wx.Frame(None, title="Sink")
    field = wx.TextCtrl(window, style=wx.TE_PROCESS_ENTER)
    field.Bind(wx.EVT_TEXT_ENTER, lambda _: (report(field.GetValue()), field.Clear()))
    window.Show()
    app.MainLoop()


def fltk():
    import fltk

    window, field = fltk.Fl_Window(300, 40, "Sink"), fltk.Fl_Input(0, 0, 300, 40)
    field.when(fltk.FL_WHEN_ENTER_KEY_ALWAYS)
    field.callback(lambda _: (report(field.value()), field.value("")))
    window.end()
    window.show()
    fltk.Fl.run()


def sdl():
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    import pygame

    pygame.display.init()
    pygame.display.set_caption("Sink")
    pygame.display.set_mode((300, 40))
    text = ""
    while True:
        event = pygame.event.wait()
        if event.type == pygame.TEXTINPUT:
            text += event.text
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_RETURN:
            report(text)
            text = ""


def motif():
    locale.setlocale(locale.LC_ALL, "")
    xm, pointer = ctypes.CDLL("libXm.so.4", ctypes.RTLD_GLOBAL), ctypes.c_void_p
    xm.XtOpenApplication.restype = xm.XmCreateTextField.restype = pointer
    xm.XmTextFieldGetStringWcs.restype = ctypes.c_wchar_p
    xm.XtSetLanguageProc(None, None, None)
    app, arguments = pointer(), (ctypes.c_char_p * 2)(b"Sink", None)
    shell_class = pointer.in_dll(xm, "applicationShellWidgetClass")
    shell = pointer(xm.XtOpenApplication(ctypes.byref(app), b"Sink", None, 0, ctypes.byref(ctypes.c_int(1)), arguments, None, shell_class, None, 0))
    field = pointer(xm.XmCreateTextField(shell, b"field", None, 0))

    @ctypes.CFUNCTYPE(None)
    def activate():
        report(xm.XmTextFieldGetStringWcs(field))
        xm.XmTextFieldSetString(field, b"")

    xm.XtAddCallback(field, b"activateCallback", activate, None)
    xm.XtManageChild(field)
    xm.XtRealizeWidget(shell)
    xm.XtAppMainLoop(app)


{
    "gtk2": lambda: gtk("2.0"), "gtk3": lambda: gtk("3.0"), "gtk4": lambda: gtk("4.0"), "qt5": lambda: qt("PyQt5"), "qt6": lambda: qt("PyQt6"),
    "wx": wx, "fltk": fltk, "sdl": sdl, "motif": motif,
}[sys.argv[1]]()
