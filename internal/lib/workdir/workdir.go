// Package workdir makes folders for unfinished files, which do not pile up when a process is killed.
//
// A process holds a lock on a file in its folder, and the system drops that lock when the process ends. Whoever makes
// the next folder in the same place removes those whose lock is free.
//
// Libraries for atomic writes will not do, since they leave their temporary files behind after a kill.
package workdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"shortlist/internal/lib/retry"
)

const (
	prefix   = ".shortlist-partial-"
	lockFile = ".lock"
)

// Dir is a folder that only its owner can read.
type Dir struct {
	Path string // absolute

	lock *flock.Flock
}

var errNotLocked = errors.New("cannot lock a temporary folder")

func dirAt(path string) *Dir { return &Dir{path, flock.New(filepath.Join(path, lockFile))} }

// New makes a folder in parent, after removing the abandoned ones there.
func New(parent string) (d *Dir, err error) {
	if parent, err = filepath.Abs(parent); err != nil {
		return nil, err
	}
	RemoveAbandoned(parent)
	const attempts = 10
	err = retry.Do(attempts, retry.On(errNotLocked), func() (err error) {
		d, err = create(parent)
		return err
	})
	return d, err
}

func create(parent string) (*Dir, error) {
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	d := dirAt(path)
	// Until the lock is held, another process may think that the folder is abandoned and remove it. On a file system
	// without locks no process ever does that, so an error from the lock is harmless.
	locked, err := d.lock.TryLock()
	ours := locked || err != nil
	if _, err := os.Stat(d.lock.Path()); err == nil && ours {
		return d, nil
	}
	d.Remove()
	return nil, fmt.Errorf("%w in %s", errNotLocked, parent)
}

// Remove removes the folder with all that is in it. What it cannot remove is left to the next New.
func (d *Dir) Remove() {
	_, _ = os.RemoveAll(d.Path), d.lock.Close()
	_ = os.RemoveAll(d.Path) // Windows keeps a file for as long as it is open
}

// RemoveAbandoned removes the folders in parent whose processes have ended, where it has the permission.
func RemoveAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // one that cannot be listed may still take new files
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		d := dirAt(path)
		// In a shared place such as /tmp, another user may have put a link or a pipe there.
		if info, err := os.Lstat(d.lock.Path()); err != nil || !info.Mode().IsRegular() {
			_ = os.Remove(path) // if it is empty, as when its process was killed before it made the lock
		} else if free, _ := d.lock.TryLock(); free {
			d.Remove()
		}
	}
}
