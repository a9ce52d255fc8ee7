// Package dashboard is the pages on which people manage links, boards and accounts.
//
// Every page is rendered on the server, and every form works without JavaScript. The scripts only save some round
// trips, and keep a few parts of a page up to date by fetching them again.
package dashboard

import (
	"context"
	"log/slog"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/internal/account"
	"shortlist/internal/account/handover"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/job"
	"shortlist/internal/link"
	"shortlist/internal/link/domain"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/utm"
	"shortlist/internal/mail"
	"shortlist/internal/report"
	"shortlist/internal/server/limits"
	"shortlist/internal/server/requester"
	"shortlist/internal/share"
	"shortlist/internal/transfer"
	"shortlist/internal/webhook"
)

// Config is what the dashboard works with.
type Config struct {
	Accounts     *account.Service
	Links        *link.Service
	BulkChanges  *link.BulkChanger
	Domains      *domain.Service
	Blocklist    *moderation.Blocklist
	AbuseReports *moderation.Reports
	Imports      *transfer.Importer
	Handovers    *handover.Service
	Jobs         *job.Runner
	Webhooks     *webhook.Service
	Mail         *mail.Service // nil without a mail server
	Statistics   *report.Service
	RawClicks    *click.RawClicks
	Shares       *share.Service
	UTM          *utm.Service
	Boards       *board.Service
	API          *huma.OpenAPI
	Pools        *limits.Pools
	Proxies      requester.Proxies
	Log          *slog.Logger
	// SecondFactors takes the session's token, where the other services take its caller.
	SecondFactors *twofactor.Service
	// Serving is cancelled when the server begins to stop.
	Serving context.Context
	// BuiltInCountries says that countries come from the built-in table, whose licence requires a link to its source.
	BuiltInCountries bool
	// Sample marks every page as a demo's.
	Sample bool
}

// access is who may open a page. The services then decide what each user sees on it.
type access int

const (
	anyone access = iota
	signedIn
	// inWorkspace is for a page of the workspace that its URL names, which the user must have a role in.
	inWorkspace
	administrators
)

// route is a page, with the forms that can be posted to it.
type route struct {
	path   string // after /-/
	access access
	show   func(*viewContext) (*view, error)
	forms  forms
}

// forms maps the hidden field "do" of each form to its handler. If a handler returns an error or writes no response,
// the page is shown again with what was typed.
type forms map[string]func(*viewContext) error

// uploadForm is the name of the import form, the only one whose file is no image.
const uploadForm = "import"

func routes() []route {
	return []route{
		{"{$}", inWorkspace, linksPage, forms{
			"shorten": createLink, "revive": reviveLink, "bulk": changeLinks, "undo": undoChange,
		}},
		{"links/{code}", signedIn, linkStatsPage, forms{"revive": reviveLink}},
		{"links/{code}/edit", signedIn, editPage, forms{
			"edit": editLink, "revive": reviveLink, "bulk": changeLinks, "reset-stats": resetStatistics,
		}},
		{"links/{code}/qr", signedIn, qrPage, forms{"revive": reviveLink, "bulk": changeLinks}},
		{"links/{code}/history", signedIn, historyPage, forms{"revert": revertLink, "revive": reviveLink}},
		{"links/{code}/qr/{format}", signedIn, qrPicture, nil},
		{"links/{code}/trend", signedIn, trendPicture, nil},
		{"directory", signedIn, directoryPage, nil},
		{"qr-codes", inWorkspace, qrCodesPage, nil},
		{"qr-codes/export", inWorkspace, exportQRCodes, nil},
		{"tags", inWorkspace, tagsPage, forms{"rename": renameTag, "remove": removeTag}},
		{"channels", inWorkspace, channelsPage, forms{
			"channels": createChannelLinks, "save": savePreset, "delete": deletePreset,
		}},
		{"shares", inWorkspace, sharesPage, forms{"create": createShare, "revoke": revokeShare}},
		// Its one form has no name, so that a script needs to post nothing but the password.
		{"shares/{token}", anyone, sharedReportPage, forms{"": unlockShare}},
		{"bin", inWorkspace, binPage, forms{"restore": restoreLink, "bulk": changeLinks}},
		{"stats", inWorkspace, overviewPage, nil},
		{"excluded-networks", inWorkspace, excludedNetworksPage, forms{"edit": editExcludedNetworks}},
		{"clicks", inWorkspace, clicksPage, nil},
		{"clicks/export", inWorkspace, exportClicks, nil},
		{"import", inWorkspace, linkImportPage, forms{uploadForm: importLinks}},
		{"export", inWorkspace, exportLinks, nil},

		{"boards", inWorkspace, boardsPage, forms{"create": createBoard}},
		{"boards/{name}", signedIn, rankingPage, forms{"score": addScore, "remove": removeScore, "unban": liftBan}},
		{"boards/{name}/settings", signedIn, boardSettingsPage, forms{
			"edit": editBoard, "ban": banByName, "unban": liftBan, "move": moveBoard, "delete": deleteBoard,
		}},
		{"boards/{name}/import", signedIn, scoreImportPage, forms{uploadForm: importScores}},
		{"boards/{name}/export", signedIn, exportBoard, nil},
		{"boards/{name}/screen", anyone, screenPage, nil},

		{"workspaces", signedIn, workspacesPage, forms{"create": createWorkspace}},
		{"workspaces/{slug}", inWorkspace, membersPage, forms{
			"invite": inviteMembers, "role": changeRole, "remove": removeMember, "leave": leaveWorkspace,
			"add-group": setGroupRole, "group-role": setGroupRole, "remove-group": removeGroup,
		}},
		{"workspaces/{slug}/keys", inWorkspace, workspaceKeysPage, forms{"create": createKey, "revoke": revokeKey}},
		{"workspaces/{slug}/settings", inWorkspace, workspaceSettingsPage, forms{
			"edit": editWorkspace, "delete": deleteWorkspace,
		}},

		{"account", signedIn, accountPage, forms{
			"profile": editProfile, "password": changePassword, "sign-out": signOut, "sign-out-everywhere": signOutEverywhere,
			"digest": setExpiryDigest, "confirm": sendConfirmation,
		}},
		{"sign-ins", signedIn, signInsPage, forms{"end": endSignIn, "end-others": endOtherSignIns}},
		{"two-factor", signedIn, twoFactorPage, forms{"recovery-codes": replaceRecoveryCodes, "turn-off": turnOffTwoFactor}},
		{"two-factor/set-up", anyone, setUpTwoFactorPage, forms{"set-up": setUpTwoFactor, "sign-out": signOut}},
		{"keys", signedIn, keysPage, forms{"create": createKey, "revoke": revokeKey}},
		{"keys/{id}", signedIn, keyPage, forms{"edit": editKey}},
		{"webhooks", inWorkspace, webhooksPage, forms{"create": createWebhook}},
		{"webhooks/{id}", signedIn, deliveriesPage, forms{
			"test": ofWebhook(testWebhook), "switch": ofWebhook(switchWebhook),
		}},
		{"webhooks/{id}/settings", signedIn, webhookSettingsPage, forms{
			"edit": ofWebhook(editWebhook), "delete": ofWebhook(deleteWebhook),
		}},
		{"webhooks/{id}/deliveries/{delivery}", signedIn, deliveryPage, forms{"resend": ofWebhook(resendDelivery)}},
		{"jobs", inWorkspace, jobsPage, nil},
		{"jobs/{id}", signedIn, jobPage, forms{"cancel": cancelJob}},
		{"users", administrators, usersPage, forms{"invite": inviteUser}},
		{"users/{user}", administrators, userPage, forms{
			"edit": editUser, "reset": resetPassword, "sign-out": signUserOut, "delete": deleteUser,
			"reset-two-factor": resetTwoFactor,
			"unbind":           unbindUser,
		}},
		{"users/{user}/sign-ins", administrators, signInsPage, forms{"end": endSignIn}},
		{"groups", administrators, groupsPage, forms{"join": joinGroup, "leave": leaveGroup}},
		{"domains", administrators, domainsPage, forms{"add": addDomain}},
		{"domains/{host}", administrators, domainPage, forms{"edit": editDomain, "delete": deleteDomain}},
		{"blocklist", administrators, blocklistPage, forms{"block": block, "unblock": unblock}},
		{"reports", administrators, reportsPage, forms{"dismiss": closeReport, "bulk": changeLinks}},
		{"mail", administrators, mailPage, forms{"test": sendTestMail}},
		{"audit", administrators, auditPage, nil},

		{"new", anyone, publicPage, forms{"shorten": shortenAnonymously}},
		{"docs", anyone, referencePage, nil},
	}
}

// Register adds the dashboard's pages to a mux.
func Register(mux *http.ServeMux, c Config) {
	for _, route := range routes() {
		serve := func(w http.ResponseWriter, r *http.Request) { c.serve(w, r, &route) }
		mux.HandleFunc("GET /-/"+route.path, serve)
		if route.forms != nil {
			mux.HandleFunc("POST /-/"+route.path, serve)
		}
	}
	mux.HandleFunc("GET /-/assets/{version}/{name}", serveAsset)
	mux.Handle("GET /-", redirectTo("-/"))
}

// Home leads from "/" to the dashboard, or to the public form if anyone may make links.
func Home(anonymous bool) http.Handler {
	if anonymous {
		return redirectTo("-/new")
	}
	return redirectTo("-/")
}

// redirectTo redirects to a relative location, so that it works behind a proxy that adds a prefix.
func redirectTo(location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(http.StatusFound)
	}
}

// Pages lists the path of every page that needs a sign-in, so that a test can open them all.
func Pages() (paths []string) {
	for _, route := range routes() {
		if route.access != anyone {
			paths = append(paths, route.path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Forms lists every form as its page's path and its name, as in "keys create", so that a test can try them all.
func Forms() (names []string) {
	for _, route := range routes() {
		for name := range route.forms {
			names = append(names, route.path+" "+name)
		}
	}
	slices.Sort(names)
	return names
}
