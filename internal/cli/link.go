package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
)

type linkCommand struct {
	remote

	Add        linkAdd        `cmd:"" help:"Shorten a URL."`
	List       linkList       `cmd:"" aliases:"ls" help:"List your links."`
	Count      linkCount      `cmd:"" help:"Count the links that match."`
	Directory  linkDirectory  `cmd:"" help:"List the links of all workspaces that open for anyone who is signed in."`
	Show       linkShow       `cmd:"" help:"Show a link."`
	Stats      linkStats      `cmd:"" help:"Show the clicks on a link, or on all of yours."`
	ResetStats linkResetStats `cmd:"" help:"Start links' statistics afresh. This cannot be undone."`
	Trending   linkTrending   `cmd:"" help:"List the most clicked links of the day, week or month."`
	QR         linkQR         `cmd:"" name:"qr" help:"Show a link's QR code, or save it as a picture."`
	QRZip      linkQRZip      `cmd:"" name:"qr-zip" help:"Save the QR codes of many links as a zip."`
	Edit       linkEdit       `cmd:"" help:"Change a link."`
	Move       linkMove       `cmd:"" help:"Move links to another workspace, with their statistics."`
	Bulk       linkBulk       `cmd:"" help:"Change or delete all links that match."`
	Undo       linkUndo       `cmd:"" help:"Take back a change to many links."`
	History    linkHistory    `cmd:"" help:"Show who has changed what of a link, and when."`
	Revert     linkRevert     `cmd:"" help:"Make a link as it was at a version of its history."`
	Rm         linkRemove     `cmd:"" help:"Put links in the bin, or erase them."`
	Restore    linkRestore    `cmd:"" help:"Take a link out of the bin, with its statistics."`
	Import     linkImport     `cmd:"" help:"Bring links in from a table, a list, a dump or a file of redirects."`
	Export     linkExport     `cmd:"" help:"Write your links to a file."`
}

// LinkArg names a link on the command line.
type LinkArg struct {
	Code   string `arg:"" help:"The link's code or short URL."`
	Domain string `placeholder:"HOST" help:"The link's domain, unless it is the main one."`
	anyWorkspace
}

// onLink makes a request about the link that a code or a short URL names. It takes everything after the domain as the
// code, so that a URL with a wrong path finds no link instead of some other link.
//
// Only the server knows its domains, and the path that its base URL may have. So each start of the text is offered as
// the domain, the longest first. A text such as blog/post, which has no scheme and starts with no domain, is a code.
func onLink[T any](a LinkArg, request func(client.LinkRef) (T, error)) (T, error) {
	_, address, hasScheme := strings.Cut(a.Code, "://")
	if !hasScheme {
		address = a.Code
	}
	if u, err := url.Parse("//" + address); err == nil && u.Path != "" && (hasScheme || u.User == nil) {
		parts := strings.Split(strings.Trim(u.Path, "/"), "/")
		for i := range slices.Backward(parts) {
			domain := strings.TrimSuffix(u.Host+"/"+link.EscapeCode(strings.Join(parts[:i], "/")), "/")
			result, err := request(client.LinkRef{Domain: domain, Code: strings.Join(parts[i:], "/")})
			if client.CodeOf(err) != client.CodeUnknownDomain || hasScheme && i == 0 {
				return result, err
			}
		}
	}
	return request(client.LinkRef{Domain: a.Domain, Code: a.Code})
}

// withLink is onLink for a request without a result.
func withLink(a LinkArg, request func(client.LinkRef) error) error {
	_, err := onLink(a, func(ref client.LinkRef) (struct{}, error) { return struct{}{}, request(ref) })
	return err
}

func (a LinkArg) read(ctx context.Context, server *client.Client) (client.Link, error) {
	return onLink(a, func(ref client.LinkRef) (client.Link, error) { return server.Link(ctx, ref) })
}

// newLinkFlags describe a link to make.
type newLinkFlags struct {
	URL    string   `arg:"" help:"The destination."`
	Alias  string   `short:"a" help:"A code of your choice."`
	Domain string   `placeholder:"HOST" help:"One of the server's domains."`
	Tags   []string `name:"tag" short:"t" help:"A tag. Repeat it, or separate tags with commas."`
	settingFlags
	lifetimeFlags
	Disabled bool `help:"Make it turned off."`
	Reuse    bool `help:"Return your live link to exactly this URL, if there is one."`
	LongCode bool `help:"Use 22 random characters, which cannot be found by guessing."`
	accessFlags
	previewFlags
	InWorkspace
}

func (a *newLinkFlags) request(c console) (client.NewLink, error) {
	p, err := a.patch()
	if err == nil {
		err = cmp.Or(a.addTo(&p, c), a.addPreview(&p))
	}
	if err != nil {
		return client.NewLink{}, err
	}
	allow := valueOf(p.Allow)
	request := client.NewLink{
		URL: a.URL, Alias: a.Alias, Domain: a.Domain, Tags: a.Tags,
		StartsAt: valueOf(p.StartsAt), ExpiresAt: p.ExpiresAt, ExpiresIn: valueOf(p.ExpiresIn),
		Visibility: valueOf(p.Visibility), Allow: client.Allow{Users: valueOf(allow.Users), Groups: valueOf(allow.Groups)},
		Password: valueOf(p.Password), MaxClicks: p.MaxClicks, Rules: valueOf(p.Rules),
		Disabled: a.Disabled, Reuse: a.Reuse, LongCode: a.LongCode, Preview: newPreview(valueOf(p.Preview)),
	}
	err = a.copyTo(&request)
	return request, err
}

type linkAdd struct{ newLinkFlags }

func (a *linkAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	request, err := a.request(c)
	if err != nil {
		return err
	}
	made, err := server.CreateLink(ctx, request)
	if err != nil {
		return err
	}
	defer remarkOnIdleSettings(c, &made)
	if r.JSON {
		return printJSON(c.out, made)
	}
	// The short URL stands alone on standard output, ready for a pipe.
	_, err = fmt.Fprintln(c.out, printable(made.ShortURL))
	fmt.Fprintln(c.err, "Expires:", formatTime(made.ExpiresAt, "never"))
	if text := describeRenewal(&made); text != "" {
		fmt.Fprintln(c.err, "Renews:", text)
	}
	return err
}

type linkList struct {
	Search []string `arg:"" optional:"" help:"Words to look for in codes, URLs, titles and tags."`
	Tags   []string `name:"tag" short:"t" help:"Only links with this tag."`
	State  string   `help:"Only links that are active, scheduled, expired, exhausted or disabled; or deleted, for the bin."`
	User   string   `placeholder:"EMAIL" help:"As an administrator: list this user's links."`
	Sort   string   `default:"newest" enum:"newest,clicks" help:"Which come first: the newest, or those with the most clicks."`
	Limit  uint     `short:"n" default:"50" help:"The most to list; 0 is all."`
	InWorkspace
}

func (l *linkList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	query := client.LinkQuery{
		Search: strings.Join(l.Search, " "), User: l.User, Tags: l.Tags, State: l.State, Sort: l.Sort, Limit: link.MaxPage,
	}
	if l.Limit > 0 && l.Limit < link.MaxPage {
		query.Limit = int(l.Limit) + 1
	}
	links := []client.Link{}
	for found, err := range server.AllLinks(ctx, query) {
		if err != nil {
			return err
		}
		if l.Limit > 0 && uint(len(links)) == l.Limit {
			defer fmt.Fprintln(c.err, "There are more; --limit 0 lists all.")
			break
		}
		links = append(links, found)
	}
	if r.JSON {
		return printJSON(c.out, links)
	}
	if len(links) == 0 {
		c.remark("No links found in %s.", l.place(ctx, server, l.User))
		return nil
	}
	if links[0].Deletion != nil {
		return printBin(c, links)
	}
	rows := [][]string{{"SHORT URL", "CLICKS", "STATE", "EXPIRES", "DESTINATION", "TITLE"}}
	for _, found := range links {
		rows = append(rows, []string{
			unescapedURL(found.ShortURL), humanize.Comma(found.Clicks), describeState(&found),
			formatTime(found.ExpiresAt, "never"), truncate(found.URL, 60), truncate(found.Title, 40),
		})
	}
	markPaths(rows, func(i int) bool { return links[i].ForwardPath || links[i].Template })
	if slices.ContainsFunc(links, func(l client.Link) bool { return l.ImportedClicks > 0 }) {
		rows[0] = append(rows[0], "IMPORTED CLICKS")
		for i, found := range links {
			rows[i+1] = append(rows[i+1], humanize.Comma(found.ImportedClicks))
		}
	}
	if l.Workspace != "" || slices.ContainsFunc(links, func(l client.Link) bool { return isShared(l.Workspace) }) {
		rows[0] = append(rows[0], "WORKSPACE", "MADE BY")
		for i, found := range links {
			rows[i+1] = append(rows[i+1], found.Workspace, optional.Value(found.MadeBy))
		}
	}
	return printTable(c.out, rows)
}

// markPaths adds a column to a table of links, if any of them takes a path.
func markPaths(rows [][]string, takesPath func(i int) bool) {
	marks := make([]string, len(rows))
	for i := range rows[1:] {
		if takesPath(i) {
			marks[0], marks[i+1] = "TAKES A PATH", "yes"
		}
	}
	if marks[0] != "" {
		for i, mark := range marks {
			rows[i] = append(rows[i], mark)
		}
	}
}

func describeState(l *client.Link) string {
	if l.DomainDeleted {
		return "domain deleted"
	}
	return l.State
}

type linkShow struct{ LinkArg }

func (s *linkShow) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	found, err := s.read(ctx, server)
	if err != nil {
		return err
	}
	return printLink(ctx, c, r, server, found)
}

type linkEdit struct {
	LinkArg

	URL  *string   `help:"A new destination."`
	Tags *[]string `name:"tag" short:"t" help:"Replace the tags; \"\" clears them."`
	settingFlags
	lifetimeFlags
	Renews   *bool `negatable:"" help:"Give it the server's default life anew, which clicks then renew; or keep its expiry as it is."`
	Disabled *bool `negatable:"enabled" help:"Turn it off, or on again."`
	accessFlags
	previewFlags
}

func (e *linkEdit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	patch, err := e.patch()
	if err == nil {
		err = cmp.Or(e.addTo(&patch, c), e.copyTo(&patch), e.addPreview(&patch))
	}
	if err != nil {
		return err
	}
	patch.Tags = listFlag(e.Tags)
	patch.URL, patch.Disabled, patch.Renews = ifGiven(e.URL), ifGiven(e.Disabled), ifGiven(e.Renews)
	if reflect.ValueOf(patch).IsZero() {
		return failWith(exitUsage, "nothing to change; give a flag such as --url or --expires (see --help)")
	}
	before, _ := e.read(ctx, server) // only for a remark
	edited, err := onLink(e.LinkArg, func(ref client.LinkRef) (client.Link, error) {
		return server.EditLink(ctx, ref, patch)
	})
	if err != nil {
		return err
	}
	defer remarkOnEditedLink(c, &patch, before, edited)
	return printLink(ctx, c, r, server, edited)
}

func printLink(ctx context.Context, c console, r *remote, server *client.Client, found client.Link) error {
	if r.JSON {
		return printJSON(c.out, found)
	}
	redirect := strconv.Itoa(found.RedirectStatus)
	if found.ForwardQuery {
		redirect += ", forwarding the query"
	}
	place := []string{"Workspace", found.Workspace}
	if !isShared(found.Workspace) {
		owner, _ := server.User(ctx, fmt.Sprint(found.OwnerID)) // on an error, the owner's ID is shown
		place = []string{"Owner", cmp.Or(owner.Email, fmt.Sprint("user ", found.OwnerID))}
	}
	rows := [][]string{{"Short URL", unescapedURL(found.ShortURL)}, {"Destination", found.URL}}
	rows = slices.Concat(rows, settingRows(&found), [][]string{
		{"Tags", joinTags(found.Tags)},
		{"State", describeState(&found)},
		{"Disabled by", found.DisabledBy},
		{"Clicks", humanize.Comma(found.Clicks)},
		{"Imported clicks", strings.TrimPrefix(humanize.Comma(found.ImportedClicks), "0")},
		{"Bots", humanize.Comma(found.Bots)},
		{"Redirect", redirect},
		place,
		{"Made by", optional.Value(found.MadeBy)},
		{"Created", formatTime(&found.CreatedAt, "")},
		{"Starts", formatTime(found.StartsAt, "")},
		{"Expires", formatTime(found.ExpiresAt, "never")},
		{"Renews", describeRenewal(&found)},
	}, accessRows(&found), previewRows(&found))
	return printTable(c.out, slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func describeRenewal(l *client.Link) string {
	if l.Renews && l.ExpiresAt != nil && l.State != "expired" {
		return "as long as people click it"
	}
	return ""
}

// unescapedURL decodes a short URL for display, so that an alias is shown in its own script. It leaves one that
// would not work without its escapes.
func unescapedURL(shortURL string) string {
	if plain, err := url.PathUnescape(shortURL); err == nil && !strings.ContainsAny(plain, ` ?#%\`) {
		return plain
	}
	return shortURL
}

func ifGiven[T any](flag *T) client.Optional[T] {
	if flag == nil {
		return client.Optional[T]{}
	}
	return client.Set(*flag)
}

func valueOf[T any](o client.Optional[T]) (value T) {
	if p := o.Pointer(); p != nil {
		return *p
	}
	return value
}

// joinTags quotes a tag that has a comma, so that it does not look like two.
func joinTags(tags []string) string {
	tags = slices.Clone(tags)
	for i, tag := range tags {
		if strings.Contains(tag, ",") {
			tags[i] = strconv.Quote(tag)
		}
	}
	return strings.Join(tags, ", ")
}
