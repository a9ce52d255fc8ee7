// Package tempfile makes temporary files that no crash leaves behind.
package tempfile

import (
	"os"

	"shortlist/internal/lib/fault"
)

// File is a temporary file that is removed when it is closed or the process ends.
type File struct{ *os.File }

// New returns an empty temporary file.
func New() (File, error) {
	file, err := os.CreateTemp("", "shortlist-")
	if err == nil {
		_ = os.Remove(file.Name()) // so that a killed process leaves no file; on Windows only Close can do it
	}
	return File{file}, WriteError(err)
}

// Close removes the file.
func (f File) Close() error {
	defer os.Remove(f.Name())
	return f.File.Close()
}

// WriteError turns a failure to write a temporary file into an error for the caller. It keeps nil.
func WriteError(err error) error {
	if err == nil {
		return nil
	}
	return fault.StoreUnavailable.New("cannot write to the temporary folder, which may be full").WithCause(err)
}
