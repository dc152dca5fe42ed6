# yaml-language-server: $schema=../script.schema.json
#
# Adds a dated line to a text file in Mousepad, saves it, and makes sure that it was saved.
#   reins run --script diary.yaml --set entry="Called the bank" --allow input,launch,files:.
name: Diary entry
params:
  entry:
  file: diary.txt
steps:
  - if:
      when: {file: "{{file}}", gone: true}
      then:
        - write_file: {path: "{{file}}", content: "Diary\n"}
  - read_file: {path: "{{file}}", as: before}
  - launch: {command: mousepad, args: [--disable-server, "{{file}}"]}
  - expect: {window: Mousepad, ms: 30000}
  - key: {keys: ctrl+end}
  - type: {text: "{{today}}: {{entry}}\n"}
  - key: {keys: ctrl+s}
  - expect: {file: "{{file}}", equals: "{{before}}{{today}}: {{entry}}\n"}
  - key: {keys: ctrl+q}
