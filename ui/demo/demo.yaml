name: "Demo: write a note"
steps:
  - launch: EDITOR
  - wait: {for: {window: NOTE}, ms: 30000}
  - click: {window: NOTE}
  - type: {text: "Grüße from reins: café, naïve, 你好世界, こんにちは.\n", delay_ms: 25}
  - key: {keys: SAVE}
  - screenshot:
