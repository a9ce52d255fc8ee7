package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by scripts/dist.
var release string

type versionCommand struct{}

func (versionCommand) Run(c console) error {
	_, err := fmt.Fprintf(c.out, "shortlist %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// version falls back on the tag or commit that Go stamps on a build in a clone.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		if stamp, ok := strings.CutPrefix(build.Main.Version, "v"); ok {
			return stamp
		}
	}
	return "0.0.0"
}
