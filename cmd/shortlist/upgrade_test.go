package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// mixedProgram is a shell script, given the paths of today's program and of release 1's. Today's runs the server and
// works on its data folder, and release 1's runs every other command.
const mixedProgram = `#!/bin/sh
case $1 in
serve | backup | restore | admin) exec '%s' "$@" ;;
*) exec '%s' "$@" ;;
esac
`

// An import now stops to ask about an unclear date, where release 1 left out only that row. CHANGELOG.md has the
// upgrade step. These are the lines of release 1's transfer.txtar that expect the old way, and what takes their place.
const (
	leftOutUnclearDate = `status 1 link import links.csv
stderr '^line 2: created_at "04/03/2025" may have .* give --date-order'
stderr 'Imported 2 links; 0 unchanged, 1 failed'
stdout '\Ahttp://127.0.0.1:\d+/\w{7}\thttps://example.org/\n\z'
stdin links.csv
exec shortlist link import - --date-order dmy --json
stdout '"imported": 1,\n  "unchanged": 2'
`
	stoppedAtUnclearDate = `status 2 link import links.csv
stderr '"04/03/2025" on line 2 .* choose dmy'
exec shortlist link import links.csv --date-order dmy
stderr 'Imported 3 links; 0 unchanged, 0 failed'
stdout '\Ahttp://127.0.0.1:\d+/\w{7}\thttps://example.org/\n\z'
stdin links.csv
exec shortlist link import - --date-order dmy --json
stdout '"imported": 0,\n  "unchanged": 3'
`
)

// scriptsOf returns a folder with the scripts that release 1 was tested with, changed only as CHANGELOG.md says.
func scriptsOf(t *testing.T, release string) string {
	scripts := t.TempDir()
	testkit.OK(t, os.CopyFS(scripts, os.DirFS(filepath.Join(release, "testdata"))))
	path := filepath.Join(scripts, "transfer.txtar")
	script, err := os.ReadFile(path)
	testkit.OK(t, err)
	testkit.Contains(t, string(script), leftOutUnclearDate)
	changed := strings.Replace(string(script), leftOutUnclearDate, stoppedAtUnclearDate, 1)
	testkit.OK(t, os.WriteFile(path, []byte(changed), 0o600))
	return scripts
}

func TestTheCommandsOfRelease1WorkOnThisServer(t *testing.T) {
	t.Parallel()
	release, bin := enginetest.Release1(t), t.TempDir()
	current, err := exec.LookPath("shortlist")
	testkit.OK(t, err)
	// Another test's child process could inherit a file that this process has open for writing, and the script could
	// then not be run ("text file busy"). So a separate process makes it.
	source := filepath.Join(bin, "source")
	testkit.OK(t, os.WriteFile(source, fmt.Appendf(nil, mixedProgram, current, filepath.Join(release, "shortlist")),
		0o600))
	testkit.OK(t, exec.Command("install", source, filepath.Join(bin, "shortlist")).Run())

	runScripts(t, scriptsOf(t, release), func(env *testscript.Env) {
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
	})
}
