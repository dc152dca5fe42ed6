name: "Demo: tidy invoices in a sandbox"
steps:
  - shell: {command: 'for scan in scan*.txt; do mv "$scan" "invoice-$(head -n 1 "$scan").txt"; done'}
  - shell: {command: 'sed -i "s/unknown/$(( $(tail -q -n 1 invoice-*.txt | paste -s -d +) ))/" notes.txt'}
  - shell: {command: rm old.txt}
