// Typegen writes api.d.ts, the dashboard's view of the API's Go types: a namespace for each package.
// Run it with `go generate ./ui/web`.
package main

import (
	"log"
	"os"
)

// roots are the packages whose structs with JSON tags the API sends or takes. What those refer to is included too.
var roots = []string{"ui/wire", "ui/fleet/fleetinfo", "store", "store/changes", "hitl", "agent", "agent/record"}

func main() {
	types, err := generate(os.DirFS("../.."), roots)
	if err == nil {
		err = os.WriteFile("api.d.ts", []byte(types), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
