package cli

import (
	"cmp"
	"context"
	"net/url"

	"shortlist/client"
)

// remote holds the flags of every command that calls a server.
type remote struct {
	Server  string `group:"Server" env:"SHORTLIST_SERVER" placeholder:"URL" help:"The server's address. By default, the server that is running on this machine."`
	Key     string `group:"Server" env:"SHORTLIST_KEY" placeholder:"KEY" help:"An API key. None is needed on the server's own machine."`
	KeyFile string `group:"Server" env:"SHORTLIST_KEY_FILE" placeholder:"FILE" help:"Read --key from a file."`
	Data    string `group:"Server" env:"SHORTLIST_DATA" placeholder:"DIR" help:"The data folder of a server on this machine."`
	JSON    bool   `help:"Print JSON, for scripts."`
}

// connect returns a client of the server that the flags name or that runs here.
// The local key is sent to no server but its own.
func (r *remote) connect(ctx context.Context) (*client.Client, error) {
	if err := readSecret(&r.Key, "key", r.KeyFile); err != nil {
		return nil, err
	}
	if r.Server != "" {
		if u, err := url.Parse(r.Server); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, failWith(exitUsage, "--server %q is not an address such as https://sho.rt", r.Server)
		}
		if r.Key != "" {
			return client.New(r.Server, r.Key), nil
		}
	}
	local, err := findLocal(ctx, r.Data, r.Server)
	if err != nil && r.Server != "" {
		return nil, failWith(exitDenied, "%s needs an API key; give --key or set SHORTLIST_KEY", r.Server)
	}
	if err != nil {
		return nil, err
	}
	return client.New(local.URL, cmp.Or(r.Key, local.Key)), nil
}
