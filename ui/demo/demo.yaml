name: "Demo: write a note"
steps:
  - launch:
      command: mousepad
      args: [--disable-server, NOTE]
      # Keeps the editor away from the person's own settings and open files.
      env: {GSETTINGS_BACKEND: memory}
  - wait: {for: {window: NOTE}, ms: 30000}
  - click: {window: NOTE}
  - type: {text: "Grüße from reins: café, naïve, 你好世界, こんにちは.\n", delay_ms: 25}
  - key: {keys: ctrl+s}
  - screenshot:
