package cli

import (
	"io"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"shortlist/internal/lib/tempfile"
)

// openUpload opens a file that is to be imported. One that the server would refuse for its size is refused here.
func openUpload(path string, maxBytes uint64) (_ *io.SectionReader, release func(), _ error) {
	file, release, err := openRereadable(path)
	if err == nil && uint64(file.Size()) > maxBytes {
		release()
		err = failWith(exitUsage, "%s is larger than the limit of %s; import it in parts", path, humanize.IBytes(maxBytes))
	}
	return file, release, err
}

// openRereadable opens a file so that it can be read more than once. A pipe is first copied to a temporary file.
func openRereadable(path string) (_ *io.SectionReader, release func(), err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, nil, failWith(exitUsage, "%w", err)
		}
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && path != "-" {
		return io.NewSectionReader(file, 0, info.Size()), func() { _ = file.Close() }, nil
	}
	defer file.Close()
	spool, err := tempfile.New()
	if err != nil {
		return nil, nil, err
	}
	release = func() { _ = spool.Close() }
	size, err := io.Copy(spool, file)
	if err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(spool, 0, size), release, nil
}

// newProgress returns a progress bar that shows only on a terminal, and is erased when it finishes.
func newProgress(c console, doing string, total int64, ofBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(max(total, 1),
		progressbar.OptionSetWriter(c.err), progressbar.OptionSetVisibility(isTerminal(c.err)),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionShowBytes(ofBytes), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
	)
}
