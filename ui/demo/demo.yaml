name: "Demo: write a note"
steps:
  - launch: EDITOR
  - wait: {for: {window: NOTE}, ms: 30000}
  - click: {window: NOTE}
  - type: {text: TEXT, delay_ms: 25}
  - key: {keys: SAVE}
  - wait: {for: {file: NOTE.txt, equals: TEXT}, ms: 10000}
  - screenshot:
