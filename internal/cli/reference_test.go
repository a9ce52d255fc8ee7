package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/reference, and add to the lists in released/")

// checkReference fails unless a page of docs/reference ends with its marker and then the generated text. With -update
// it writes that text there.
func checkReference(t *testing.T, name, generated string) {
	const marker = "<!-- Written by: go test ./internal/cli -update -->\n"
	path := filepath.Join("../../docs/reference", name)
	page, err := os.ReadFile(path)
	testkit.OK(t, err)
	introduction, written, _ := strings.Cut(string(page), marker)
	if *update {
		testkit.OK(t, os.WriteFile(path, []byte(introduction+marker+generated), 0o644))
		return
	}
	testkit.Same(t, name+" (go test ./internal/cli -update rewrites it)", written, generated)
}

func markdownHeader(columns ...string) string {
	return "\n" + markdownRow(columns...) + strings.Repeat("|---", len(columns)) + "|\n"
}

func markdownRow(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString(strings.TrimRight("| "+strings.ReplaceAll(cell, "|", `\|`), " ") + " ")
	}
	return row.String() + "|\n"
}

// markdownCode returns a list of the names as code, without the empty ones.
func markdownCode(names ...string) string {
	var quoted []string
	for _, name := range names {
		if name != "" {
			quoted = append(quoted, "`"+name+"`")
		}
	}
	return strings.Join(quoted, ", ")
}

func TestTheReferenceListsEveryServerFlag(t *testing.T) {
	var groups []string
	rows := map[string]string{}
	for _, f := range serveFlags(newParser(&commands{}, console{io.Discard, io.Discard})) {
		if !slices.Contains(groups, f.Group.Key) {
			groups = append(groups, f.Group.Key)
		}
		rows[f.Group.Key] += markdownRow(markdownCode("--"+f.Name), markdownCode(f.Default), f.Help)
	}
	var page strings.Builder
	for _, group := range groups {
		page.WriteString("\n## " + group + "\n" + markdownHeader("Flag", "Default", "Meaning") + rows[group])
	}
	checkReference(t, "configuration.md", page.String())
}

func TestTheReferenceListsEveryCommand(t *testing.T) {
	shared := kong.Must(&remote{}, kong.NoDefaultHelp()).Model.Flags
	var page strings.Builder
	page.WriteString("\n## Flags of every command that calls a server\n" + argumentTable(nil, shared))
	for _, command := range newParser(&commands{}, console{io.Discard, io.Discard}).Model.Leaves(true) {
		fmt.Fprintf(&page, "\n## `%s`\n\n%s\n", command.FullPath(), command.Help)
		if command.Name == "serve" {
			page.WriteString("[Configuration](configuration.md) lists its flags.\n")
			continue
		}
		flags := slices.DeleteFunc(slices.Clone(command.Flags), func(f *kong.Flag) bool {
			isShared := slices.ContainsFunc(shared, func(s *kong.Flag) bool { return s.Name == f.Name && s.Help == f.Help })
			return isShared || f.Hidden
		})
		page.WriteString(argumentTable(command.Positional, flags))
	}
	checkReference(t, "commands.md", page.String())
}

func argumentTable(arguments []*kong.Positional, flags []*kong.Flag) string {
	var rows strings.Builder
	for _, a := range arguments {
		rows.WriteString(markdownRow(markdownCode(a.Summary()), markdownCode(a.Default), a.Help))
	}
	for _, f := range flags {
		names := []string{"--" + f.Name}
		switch f.Tag.Negatable {
		case "":
		case "_": // kong's mark for the usual negation
			names = append(names, "--no-"+f.Name)
		default:
			names = append(names, "--"+f.Tag.Negatable)
		}
		if f.Short != 0 {
			names = append(names, "-"+string(f.Short))
		}
		if !f.IsBool() {
			names[0] += " " + cmp.Or(f.PlaceHolder, strings.ToUpper(f.Name))
		}
		rows.WriteString(markdownRow(markdownCode(names...), markdownCode(f.Default), f.Help))
	}
	if rows.Len() == 0 {
		return ""
	}
	return markdownHeader("Takes", "Default", "Meaning") + rows.String()
}

func TestTheReferenceListsEveryRouteAndMetric(t *testing.T) {
	var config app.Config
	testkit.OK(t, kong.ApplyDefaults(&config))
	config.Listen, config.Data, config.PublicMetrics = "127.0.0.1:0", t.TempDir(), true
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server, err := app.Open(ctx, config, slog.New(slog.DiscardHandler))
	testkit.OK(t, err)
	stopped := make(chan error)
	go func() { stopped <- server.Run(ctx) }()
	t.Cleanup(func() { testkit.OK(t, <-stopped) })

	get := func(path string) []byte {
		resp, err := http.Get(server.URL + path)
		testkit.OK(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		testkit.OK(t, err)
		return body
	}
	checkReference(t, "api.md", routeTables(t, get("/api/v1/openapi.json")))
	// The metrics come second, because the one for requests is absent until there has been a request.
	checkReference(t, "metrics.md", metricTable(string(get("/-/metrics"))))
}

func routeTables(t *testing.T, openAPI []byte) string {
	var description struct {
		Paths map[string]map[string]struct {
			Summary    string
			Scope      string `json:"x-scope"`
			Tags       []string
			Parameters []struct{ Name, In string }
		}
	}
	testkit.OK(t, json.Unmarshal(openAPI, &description))
	rows := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(description.Paths)) {
		for _, method := range []string{"get", "post", "put", "patch", "delete"} {
			operation, ok := description.Paths[path][method]
			if !ok {
				continue
			}
			var query []string
			for _, p := range operation.Parameters {
				if p.In == "query" {
					query = append(query, p.Name)
				}
			}
			route := strings.ToUpper(method) + " " + strings.TrimPrefix(path, "/api/v1")
			rows[operation.Tags[0]] += markdownRow(markdownCode(route), operation.Summary, markdownCode(operation.Scope),
				markdownCode(query...))
		}
	}
	var page strings.Builder
	page.WriteString("\n## Routes\n\nEach route names the [scope](accounts.md#scopes) that a key needs. " +
		"`any` means any key, and `all` a key that has no scopes,\nor `admin`.\n")
	for _, tag := range slices.Sorted(maps.Keys(rows)) {
		page.WriteString("\n### " + tag + "\n" + markdownHeader("Route", "Purpose", "Scope", "Query parameters") + rows[tag])
	}
	return page.String()
}

func metricTable(scrape string) string {
	var page strings.Builder
	page.WriteString("\n## On every server\n" + markdownHeader("Metric", "Type", "Labels", "Meaning"))
	metric := regexp.MustCompile(`# HELP shortlist_(\w+) (.*)\n# TYPE \w+ (\w+)\n(.*)`)
	label := regexp.MustCompile(`(\w+)="`)
	for _, m := range metric.FindAllStringSubmatch(scrape, -1) {
		name, help, kind, firstSample := m[1], m[2], m[3], m[4]
		var labels []string
		for _, l := range label.FindAllStringSubmatch(firstSample, -1) {
			if l[1] != "le" { // a histogram's bucket
				labels = append(labels, l[1])
			}
		}
		page.WriteString(markdownRow(markdownCode(name), kind, markdownCode(labels...), help))
	}
	return page.String()
}
