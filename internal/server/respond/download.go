package respond

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer"
)

// Download sends an export as a file. It returns an error only if nothing has been sent yet. A later error aborts the
// connection, so that the file does not look complete.
func Download(w http.ResponseWriter, e transfer.Export) error {
	begun := false
	err := e.Write(func() io.Writer {
		w.Header().Set("Content-Type", e.ContentType)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": e.Name}))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		begun = true
		return w
	})
	if err != nil && begun {
		panic(http.ErrAbortHandler)
	}
	return err
}

// Disconnecter is a ResponseWriter that can tell when its client leaves, even while nothing is written.
type Disconnecter interface {
	// OnDisconnect has f called once the connection ends. Call it before the response begins.
	OnDisconnect(f func())
}

var errDisconnected = fault.MalformedRequest.New("the client has closed the connection")

// SlowDownload is Download for an export that may work for minutes before it writes. The context that it gives the
// export ends when ctx does, or when the client leaves.
func SlowDownload(ctx context.Context, w http.ResponseWriter, export func(context.Context) transfer.Export) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if d, ok := w.(Disconnecter); ok {
		d.OnDisconnect(func() { cancel(errDisconnected) })
	}
	err := Download(w, export(ctx))
	if err != nil && errors.Is(context.Cause(ctx), errDisconnected) {
		return errDisconnected // which is not logged as the server's failure
	}
	return err
}
