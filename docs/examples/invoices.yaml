# yaml-language-server: $schema=../script.schema.json
#
# Reads the amounts under a header in column B of a sheet in LibreOffice Calc, down to the first
# empty cell, and outputs those above a limit with their customers from column A.
#   reins run --script invoices.yaml --set sheet=invoices.xlsx --output large.xlsx --allow input,launch --desktop private
name: Large invoices
params:
  sheet:
  limit: 100
steps:
  - launch: {command: soffice, args: [--nologo, --view, "{{sheet}}"]}
  - expect: {window: LibreOffice Calc, ms: 120000}
  - if:
      when: {window: Tip of the Day}
      then: [{key: {keys: esc}}]
  - key: {keys: ctrl+home}
  - repeat:
      until: {value: "{{customer}}", equals: ""}
      max: 500
      steps:
        - key: {keys: down}
        - read: {element: {name: Name Box}, as: cell}
        - read: {element: {role: table cell, name: "{{cell}}"}, as: customer}
        - if:
            when: {value: "{{customer}}", equals: ""}
            else:
              - key: {keys: right}
              - read: {element: {name: Name Box}, as: cell}
              - read: {element: {role: table cell, name: "{{cell}}"}, as: amount}
              - key: {keys: left}
              - if:
                  when: {value: "{{amount}}", above: "{{limit}}"}
                  then: [{output: {customer: "{{customer}}", amount: "{{amount}}"}}]
  - key: {keys: ctrl+q}
