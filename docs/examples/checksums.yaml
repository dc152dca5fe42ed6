# yaml-language-server: $schema=../script.schema.json
#
# Lists the size and checksum of each file in a table. It needs no desktop, so cron can run it.
#   reins run --script checksums.yaml --each files.csv --output sums.csv --allow shell
name: Checksums
params:
  file:
  limit: 1000000
steps:
  - shell: {command: 'wc -c < "$FILE"', env: {FILE: "{{file}}"}, as: bytes}
  - if:
      when: {value: "{{bytes}}", above: "{{limit}}"}
      then:
        - output: {day: "{{today}}", file: "{{file}}", bytes: "{{bytes}}", sha256: too large}
      else:
        - shell: {command: 'sha256sum < "$FILE" | cut -c 1-64', env: {FILE: "{{file}}"}, as: sum}
        - expect: {value: "{{sum}}", matches: "^[0-9a-f]{64}$"}
        - output: {day: "{{today}}", file: "{{file}}", bytes: "{{bytes}}", sha256: "{{sum}}"}
