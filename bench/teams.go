//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"shortlist/client"
)

const (
	teamCount = 1000
	teamUsers = 10_000
	// The first workspace has half of the links, and a tenth of the users. The others share the remaining links evenly.
	largeTeamLinks = pageLinks / 2
	largeTeamUsers = teamUsers / 10
	// ownerEmail owns the first ownersTeams workspaces, and is no administrator.
	ownerEmail  = "owner@example.com"
	ownersTeams = 50
)

func teamSlug(team int) string { return fmt.Sprint("team-", team) }

// firstLinkOf returns how many links the workspaces before one have.
func firstLinkOf(team int) int {
	if team == 0 {
		return 0
	}
	return largeTeamLinks + (team-1)*(pageLinks-largeTeamLinks)/(teamCount-1)
}

// addTeams makes the workspaces, and the users who are their members.
func (l *lab) addTeams(s *server) error {
	if _, err := s.CreateUser(l.ctx, client.NewUser{Email: ownerEmail, Password: adminKey}); err != nil {
		return err
	}
	for team := range teamCount {
		_, err := s.CreateWorkspace(l.ctx, client.NewWorkspace{Slug: teamSlug(team)})
		if err == nil && team < ownersTeams {
			_, err = s.SetWorkspaceMember(l.ctx, teamSlug(team), ownerEmail, "owner")
		}
		if err != nil {
			return err
		}
	}
	for user := range teamUsers {
		team, email := user%teamCount, fmt.Sprintf("user-%d@example.com", user)
		if user < largeTeamUsers {
			team = 0
		}
		_, userErr := s.CreateUser(l.ctx, client.NewUser{Email: email, Groups: []string{teamSlug(team)}})
		_, err := s.SetWorkspaceMember(l.ctx, teamSlug(team), email, "editor")
		if err = cmp.Or(userErr, err); err != nil {
			return err
		}
	}
	return nil
}

// makeTeamsStore fills a data folder with workspaces, users, links, their clicks, and a bin. Its last step is to write
// the code of the link with the most clicks to a file.
func (l *lab) makeTeamsStore(data, codeFile string) error {
	s, err := l.shortlist(data)
	if err != nil {
		return err
	}
	if err := l.addTeams(s); err != nil {
		return err
	}
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 100_000)
	var codes codeList
	owners := make([]int64, 0, pageLinks)
	for team := range teamCount {
		first, inTeam := firstLinkOf(team), &server{Client: s.InWorkspace(teamSlug(team))}
		made, err := l.makeLinksLike(inTeam, firstLinkOf(team+1)-first, func(i int) client.NewLink {
			return titled(first+i, words)
		})
		if err != nil {
			return err
		}
		codes = append(codes, made...)
		id := int64(s.query(`SELECT id FROM workspaces WHERE slug = '` + teamSlug(team) + `'`))
		for range made.len() {
			owners = append(owners, id)
		}
	}
	deletion, err := s.InWorkspace(teamSlug(0)).ChangeLinks(l.ctx,
		client.BulkChange{Action: "delete", Tags: []string{"campaign-50"}})
	if err == nil {
		_, err = s.WaitForJob(l.ctx, deletion.ID)
	}
	if err = cmp.Or(err, l.awaitIndex(s)); err != nil {
		return err
	}
	s.stop()
	if err := l.writeHistory(data, pageLinks, func(link int) int64 { return owners[link-1] }); err != nil {
		return err
	}
	return os.WriteFile(codeFile, codes.at(0), 0o600)
}

// timedPage is a page to time, with a text that shows that it has the right content.
type timedPage struct{ name, path, shows string }

func teams(l *lab) error {
	data := cmp.Or(l.store, filepath.Join(l.dir, "data"))
	codeFile := filepath.Join(data, "busy-code")
	if _, err := os.Stat(codeFile); err != nil {
		if err := l.makeTeamsStore(data, codeFile); err != nil {
			return err
		}
	}
	code, codeErr := os.ReadFile(codeFile)
	s, err := l.shortlist(data)
	if err = cmp.Or(codeErr, err); err != nil {
		return err
	}
	admin, adminErr := l.signIn(s)
	owner := newBrowser(s, ownerEmail)
	if err := cmp.Or(adminErr, owner.signIn(), l.awaitIndex(s)); err != nil {
		return err
	}
	const aLink, large, small, all = `<li class="link`, "workspace=team-0", "workspace=team-7", "workspace=all"
	return errors.Join(l.timePages(s, owner, []timedPage{
		{"the large workspace's list", "?" + large, aLink},
		{"its most clicked", "?sort=clicks&" + large, aLink},
		{"a search there", "?q=" + oldWord + "&" + large, aLink},
		{"its statistics", "stats?" + large, "Countries"},
		{"its tags", "tags?" + large, "campaign-1"},
		{"its bin", "bin?" + large, "Restore"},
		{"its members", "workspaces/team-0", "user-0@example.com"},
		{"its keys", "workspaces/team-0/keys", "team-0"},
		{"its settings", "workspaces/team-0/settings", "team-0"},
		{"its jobs", "jobs?" + large, "jobs/"},
		{"a link's statistics", "links/" + string(code), "Countries"},
		{"its history", "links/" + string(code) + "/history", string(code)},
		{"a small workspace's list", "?" + small, aLink},
		{"a search there that others' links match", "?q=example&" + small, aLink},
		{"its statistics", "stats?" + small, "Countries"},
		{"an owner's workspaces", "workspaces", "team-1"},
	}), l.timePages(s, admin, []timedPage{
		{"the overview", "workspaces", "team-1"},
		{"all links", "?" + all, aLink},
		{"the most clicked of all", "?sort=clicks&" + all, aLink},
		{"a tag in all", "?tag=campaign-3&" + all, aLink},
		{"a search in all", "?q=" + oldWord + "&" + all, aLink},
		{"the statistics of all", "stats?" + all, "Countries"},
		{"the tags of all", "tags?" + all, "campaign-1"},
		{"the bin of all", "bin?" + all, "Restore"},
		{"users", "users", "user-0@example.com"},
		{"a user", "users/" + ownerEmail, "team-1"},
		{"groups", "groups", "team-1"},
		{"the audit log", "audit", benchEmail},
	}))
}

func (l *lab) timePages(s *server, b *browser, pages []timedPage) error {
	for _, p := range pages {
		ms, err := l.time(s, func() error {
			page, err := b.get("/-/" + p.path)
			if err == nil && !strings.Contains(page, p.shows) {
				err = fmt.Errorf("/-/%s does not show %q", p.path, p.shows)
			}
			return err
		})
		if err != nil {
			return err
		}
		report("ms for "+p.name, ms, under(200))
	}
	return nil
}
