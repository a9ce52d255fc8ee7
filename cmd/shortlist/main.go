// Shortlist serves short links, and manages them from the command line.
package main

import (
	"os"
	_ "time/tzdata" // time zones must work on machines that have no database of them

	"shortlist/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
