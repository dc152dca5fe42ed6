"""The tests' form in Qt 5. Send, or F5, prints what it holds, as one line of JSON."""
import json
import os
import time

from PyQt5 import QtWidgets as Qt

app = Qt.QApplication(["qtform"])
app.setApplicationName("qtform")
window = Qt.QWidget(windowTitle="Form")
name, password, notes = Qt.QLineEdit(), Qt.QLineEdit(echoMode=Qt.QLineEdit.Password), Qt.QPlainTextEdit()
agree, send, items = Qt.QCheckBox("Agree"), Qt.QPushButton("Send"), Qt.QListWidget(maximumHeight=100)
items.addItems([f"Item {n}" for n in range(5000)])
layout = Qt.QFormLayout(window)
for text, widget in [("Name", name), ("Password", password), ("Notes", notes), ("", agree), ("", send), ("", items)]:
    layout.addRow(text, widget)


def report():
    held = {"name": name.text(), "password": password.text(), "notes": notes.toPlainText(), "agree": agree.isChecked()}
    print(json.dumps(held), flush=True)


send.clicked.connect(report)
Qt.QShortcut("F5", window, activated=report)
if "SLOW" in os.environ:
    notes.textChanged.connect(lambda: time.sleep(0.005))
window.show()
app.exec()
