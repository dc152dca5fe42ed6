"""Fields that change what is typed into them, in Qt 5. F5 prints the values that their edits have reported, as one line of JSON."""
import json

from PyQt5 import QtCore
from PyQt5 import QtWidgets as Qt


class Editor(Qt.QPlainTextEdit):
    def keyPressEvent(self, event):
        replacement = {"\r": "\n    ", '"': "“"}.get(event.text())
        self.insertPlainText(replacement) if replacement else super().keyPressEvent(event)


app = Qt.QApplication(["fields"])
window, values = Qt.QWidget(windowTitle="Fields"), {}
name, code, password = Qt.QLineEdit(), Qt.QLineEdit(maxLength=4), Qt.QLineEdit(echoMode=Qt.QLineEdit.Password)
city, amount, notes = Qt.QComboBox(editable=True), Qt.QDoubleSpinBox(maximum=100, keyboardTracking=False), Editor()
name.setCompleter(Qt.QCompleter(["Annabel"], name, completionMode=Qt.QCompleter.InlineCompletion, caseSensitivity=QtCore.Qt.CaseInsensitive))
city.addItem("Bonn")
layout = Qt.QFormLayout(window)
for label, field in {"Name": name, "Code": code, "Password": password, "City": city, "Amount": amount, "Notes": notes}.items():
    layout.addRow(label, field)
for label, field in {"Name": name, "Code": code, "Password": password}.items():
    field.textEdited.connect(lambda _, label=label, field=field: values.update({label: field.text()}))
city.currentTextChanged.connect(lambda text: values.update(City=text))
amount.valueChanged[float].connect(lambda value: values.update(Amount=f"{value:g}"))
notes.textChanged.connect(lambda: values.update(Notes=notes.toPlainText()))
Qt.QShortcut("F5", window, activated=lambda: print(json.dumps(values), flush=True))
window.show()
app.exec()
