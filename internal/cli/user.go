package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"shortlist/client"
	"shortlist/internal/account"
)

type userCommand struct {
	remote

	Add     userAdd     `cmd:"" help:"Make an account, and print its invitation link."`
	List    userList    `cmd:"" aliases:"ls" help:"List all users."`
	Show    userShow    `cmd:"" help:"Show a user, or yourself."`
	Edit    userEdit    `cmd:"" help:"Change, lock, disable or verify a user."`
	Reset   userReset   `cmd:"" help:"Print a link by which a user sets a new password. Using it evicts whoever held an unverified account."`
	Confirm userConfirm `cmd:"" help:"Mail an unverified user a link by which they confirm their address."`
	SignOut userSignOut `cmd:"" help:"End all of a user's sessions, or one."`
	Unbind  userUnbind  `cmd:"" help:"Remove a user's binding to single sign-on."`
	Rm      userRemove  `cmd:"" help:"Delete a user, with their keys."`

	Sessions       userSessions       `cmd:"" help:"List where a user is signed in."`
	ResetTwoFactor userResetTwoFactor `cmd:"" help:"Remove the second factor of a user who has lost it."`
	SignInLink     userSignInLink     `cmd:"" help:"On the server's own machine: print a link that signs an administrator in."`
}

// UserArg names a user on the command line.
type UserArg struct {
	User string `arg:"" name:"email" help:"The user's email or ID."`
}

// askPassword reads a password from a terminal without showing it, or else from
// the first line of standard input. An argument would stay in the shell's history.
func askPassword(c console) (string, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(c.err, "Password: ")
		defer fmt.Fprintln(c.err)
		password, err := term.ReadPassword(int(os.Stdin.Fd()))
		return nonEmpty(string(password), err)
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, 2*account.MaxPasswordBytes))
	line, _, _ := strings.Cut(strings.TrimPrefix(string(text), "\ufeff"), "\n")
	return nonEmpty(strings.TrimSuffix(line, "\r"), err)
}

func nonEmpty(password string, err error) (string, error) {
	if err == nil && password == "" {
		err = failWith(exitUsage, "no password was given; type one, or pipe it in")
	}
	return password, err
}

// listFlag returns the values of a flag that takes a list. The value "" clears the list.
func listFlag(values *[]string) client.Optional[[]string] {
	if values == nil {
		return client.Optional[[]string]{}
	}
	return client.Set(slices.DeleteFunc(append([]string{}, *values...), func(value string) bool { return value == "" }))
}

type userAdd struct {
	UserArg

	Name     string   `help:"Their name."`
	Role     string   `default:"member" enum:"admin,member" help:"admin, or member for an ordinary user. The first administrator inherits the first key and its links."`
	Groups   []string `name:"group" short:"g" help:"A group. Repeat it, or separate groups with commas."`
	Password bool     `help:"Ask for a password, or read it from standard input, in place of an invitation."`
}

func (a *userAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) (err error) {
	user := client.NewUser{Email: a.User, Name: a.Name, Role: a.Role, Groups: a.Groups}
	if a.Password {
		if user.Password, err = askPassword(c); err != nil {
			return err
		}
	}
	made, err := server.CreateUser(ctx, user)
	if err != nil {
		return err
	}
	if made.Invitation == nil {
		return r.print(c, made, userRows(made.User))
	}
	return r.printPasswordLink(c, made, made.Invitation, made.Email)
}

// printPasswordLink prints only the link on standard output, so that it can be piped.
func (r *remote) printPasswordLink(c console, result any, link *client.PasswordLink, email string) error {
	lead := "Send this to %s."
	if link.Mailed {
		lead = "A mail is on its way to %s. If it does not arrive, send them this."
	}
	if !r.JSON && strings.HasSuffix(link.URL, account.SSOPath) {
		defer fmt.Fprintf(c.err, lead+" It leads to single sign-on.\n", printable(email))
	} else if !r.JSON {
		defer fmt.Fprintf(c.err, lead+" It sets their password once, until %s.\n", printable(email),
			formatTime(&link.ExpiresAt, ""))
	}
	return r.printLine(c, result, "%s", link.URL)
}

func userRows(users ...client.User) [][]string {
	rows := [][]string{{"EMAIL", "NAME", "ROLE", "GROUPS", "STATE", "LAST SIGN-IN", "SECOND FACTOR"}}
	for _, u := range users {
		role := u.Role
		if role == "member" { // which elsewhere means someone in a workspace
			role = "ordinary"
		}
		secondFactor := ""
		if u.TwoFactor {
			secondFactor = "on"
		}
		rows = append(rows, []string{
			cmp.Or(u.Email, "(no account yet)"), truncate(u.Name, 40), role,
			truncate(strings.Join(u.Groups, ", "), 60), userState(&u), formatTime(u.LastSignInAt, "never"), secondFactor,
		})
	}
	return rows
}

func userState(u *client.User) string {
	isInvited := u.InvitedBy != "" && !u.HasPassword && u.LastSignInAt == nil
	switch {
	case u.Disabled:
		return "disabled"
	case u.Locked:
		return "locked"
	case isInvited && u.Verified:
		return "invited"
	case isInvited:
		return "invited, unverified"
	case !u.Verified:
		return "unverified"
	case !u.HasPassword && u.SSO == nil:
		return "no password"
	default:
		return "active"
	}
}

type userList struct{}

func (*userList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	users, err := collect(server.AllUsers(ctx))
	if err != nil {
		return err
	}
	return r.print(c, users, userRows(users...))
}

type userShow struct {
	User string `arg:"" optional:"" name:"email" help:"The user's email or ID. Without one, yourself."`
}

func (s *userShow) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if s.User == "" {
		me, err := server.Me(ctx)
		if err != nil {
			return err
		}
		if me.ID == 0 && me.Key != nil { // a workspace's key
			return r.print(c, me, keyRows(*me.Key))
		}
		return r.printUser(c, me, me.User)
	}
	u, err := server.User(ctx, s.User)
	if err != nil {
		return err
	}
	return r.printUser(c, u, u)
}

type userEdit struct {
	UserArg

	Email        *string   `help:"A new email."`
	Name         *string   `help:"A new name."`
	Role         *string   `help:"admin, or member for an ordinary user."`
	Groups       *[]string `name:"group" short:"g" help:"Replace the groups; \"\" clears them."`
	Locked       *bool     `negatable:"unlocked" help:"Stop their keys and sessions, as for someone who has left. Their links go on."`
	Disabled     *bool     `negatable:"enabled" help:"Stop their keys, sessions and links, as for a spammer."`
	Verified     *bool     `negatable:"unverified" help:"Vouch that whoever holds the account owns its email, so that what is shared with that reaches them. If you are not sure, use 'user reset'."`
	BoardQuota   string    `placeholder:"N" help:"The boards that they may own; 0 is no limit, and none is the server's quota."`
	MemberQuota  string    `placeholder:"N" help:"The same for those boards' members."`
	ExpiryDigest *bool     `negatable:"" help:"Mail them about links that are about to expire. Anyone may set their own."`
	Password     bool      `help:"As an administrator: ask for a new password, or read it from standard input."`
}

func (e *userEdit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	boards, boardsErr := parseLimit("board-quota", e.BoardQuota)
	members, membersErr := parseLimit("member-quota", e.MemberQuota)
	if err := cmp.Or(boardsErr, membersErr); err != nil {
		return err
	}
	patch := client.UserPatch{
		Email: ifGiven(e.Email), Name: ifGiven(e.Name), Role: ifGiven(e.Role), Groups: listFlag(e.Groups),
		Locked: ifGiven(e.Locked), Disabled: ifGiven(e.Disabled),
		Verified: ifGiven(e.Verified), ExpiryDigest: ifGiven(e.ExpiryDigest), BoardQuota: boards, MemberQuota: members,
	}
	if e.Password {
		password, err := askPassword(c)
		if err != nil {
			return err
		}
		patch.Password = client.Set(password)
	}
	if patch == (client.UserPatch{}) {
		return failWith(exitUsage, "nothing to change; give a flag such as --role or --locked (see --help)")
	}
	before, _ := server.User(ctx, e.User) // only for a remark
	u, err := server.EditUser(ctx, e.User, patch)
	if err != nil {
		return err
	}
	if !e.Password { // a user does not show which password they have
		remarkIfUnchanged(c, before, u)
	}
	if !before.Verified && u.Verified && u.InvitedBy != "" {
		explainVouching(c, &before)
	}
	return r.print(c, u, userRows(u))
}

// explainVouching says what verifying has meant for an account that a workspace's owner has invited.
func explainVouching(c console, u *client.User) {
	inviter, email := printable(u.InvitedBy), printable(u.Email)
	if !u.HasPassword && u.LastSignInAt == nil {
		fmt.Fprintf(c.err,
			"%s invited them. Any link that was shown has ended; 'shortlist user reset %s' makes a new one.\n", inviter, email)
		return
	}
	fmt.Fprintf(c.err, "%s invited them, and you have vouched for whoever used that invitation. If that may be someone "+
		"else, run 'shortlist user edit %s --unverified', and send the owner of the address the link from "+
		"'shortlist user reset %[2]s', which evicts the holder.\n", inviter, email)
}

type userReset struct{ UserArg }

func (u *userReset) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	link, err := server.ResetPassword(ctx, u.User)
	if err != nil {
		return err
	}
	return r.printPasswordLink(c, link, &link, u.User)
}

type userSignOut struct {
	UserArg

	Session *string `placeholder:"ID" help:"End only this session, from 'user sessions'."`
}

func (u *userSignOut) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if u.Session != nil {
		return u.endOne(ctx, c, r, server)
	}
	ended, err := server.EndSessions(ctx, u.User)
	if err != nil {
		return err
	}
	result := map[string]any{"signed_out": u.User, "sessions": ended}
	switch {
	case ended == nil:
		return r.printLine(c, result, "%s is signed out now; the server does not say of how many sessions", u.User)
	case *ended == 0:
		return r.printNoChange(c, result, "Nothing changed: %s was not signed in anywhere.", u.User)
	default:
		return r.printLine(c, result, "Signed %s out of %s", u.User, plural(int64(*ended), "session", "sessions"))
	}
}

type userRemove struct {
	UserArg

	TransferTo   string `placeholder:"EMAIL" help:"Who gets their links and boards, if they have any."`
	KeepDisabled bool   `help:"Hand a disabled user's links over turned off."`
}

func (u *userRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	remove := server.DeleteUser
	if u.KeepDisabled {
		remove = server.DeleteUserKeepingDisabled
	}
	return r.deleteEach(c, "Deleted", []string{u.User}, func(user string) error { return remove(ctx, user, u.TransferTo) })
}
