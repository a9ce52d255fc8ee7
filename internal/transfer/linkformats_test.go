package transfer

import (
	"fmt"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

func TestYAMLHasTheShapesOfJSON(t *testing.T) {
	for _, file := range []string{
		"- slug: a\n  url: @/a\n- slug: 007\n  url: @/b",
		"# Ours\n---\na:\n  url: @/a\n007:\n  url: '@/b' # new\n",
		"links:\n  a: @/a\n  007: @/b",
		"a:\n  @/a\n007:\n  @/b",
		"links:\n  - a: @/a\n  - 007: @/b",
		"version: 2\npages:\n-\n  code: a\n  long url: >-\n    @/a\n- {code: 007, long url: \"@/b\"}",
		"- {slug: a, url: \"@/a\"}\n---\n- {slug: 007, url: \"@/b\"}\n---\n",
		"- &first\n  slug: a\n  url: @/a\n- <<: *first\n  slug: 007\n  url: @/b",
	} {
		checkSource(t, file, "read as YAML", "/a @/a", "/007 @/b")
	}
	checkSource(t, "- url: @/a\n- url: @/b", "", "/ @/a", "/ @/b")
	checkSource(t, "- &a\n  slug: a\n  url: @/a\n  title: No\n- <<: *a\n  slug: b\n\n- slug: c", "",
		`/a @/a "No"`, `/b @/a "No"`, "!line 8: the row has no url")
	checkSource(t, "- slug: a\n  url: @/a\n title: x", "", "!cannot be read as YAML")
	checkSource(t, "slug: a\nurl: @/a\n\nslug: b\nurl: @/b", "", `!line 4 repeats the key "slug"`)
	checkSource(t, "Our links:\n- @/a\n- Home page: @/b", "beside each URL", "!line 1", "/ @/a", `/ @/b "Home page"`)
}

func TestYAMLIsBounded(t *testing.T) {
	const link = "- slug: a\n  url: @/a\n"
	doubling := func(first, next string) string {
		file := link + "  k0: &k0 " + first + "\n"
		for i := range 30 {
			file += fmt.Sprintf("  k%d: &k%[1]d "+next+"\n", i+1, i, i)
		}
		return file
	}
	for file, want := range map[string]string{
		link + strings.Repeat("# a comment\n", 200_000):     "limit of 2 MiB",
		link + "  tags: &self [*self]":                      "aliases written out",
		doubling(strings.Repeat("x", 1000), "[*k%d, *k%d]"): "aliases written out",
		doubling("{}", "{<<: [*k%d, *k%d]}"):                "aliases written out",
	} {
		got, _ := readSource(t, file)
		testkit.Contains(t, fmt.Sprint(got), "refused", want)
	}
}

// checkAsksForCodes expects a question whose first answer gives want.
func checkAsksForCodes(t *testing.T, file, want string) {
	t.Helper()
	got, err := readJoined(t, file, client.ImportOptions{})
	if err == nil || len(fault.From(err).Choices) < 2 {
		t.Errorf("%q gives %q and the error %v, not a question", file, got, err)
		return
	}
	got, err = readJoined(t, file, client.ImportOptions{Map: fault.From(err).Choices[0].Value})
	testkit.Same(t, file, []any{got, err}, []any{want, nil})
}

func TestAWordBeforeAURLMayBeItsCode(t *testing.T) {
	for _, form := range []string{
		"%s: %s", "%s:%s", "%s : %s", `%s: "%s"`, `%s = "%s"`, "%s='%s'", `"%s": "%s",`, "'%s' => '%s',", "%s %s",
		"%s -> %s", "%s: %s # ours", "%s->%s", "%s → %s", "/%s: %s", "- %s: %s", "* `%s`: <%s>", "| %s | %s |",
	} {
		checkAsksForCodes(t, fmt.Sprintf(form+"\n"+form, "a", "$/x?a", "b", "$/x?b"), "/a $/x?a | /b $/x?b")
	}
	checkAsksForCodes(t, "a=$/a\n$/b\n$/c", "/a $/a | / $/b | / $/c")
	checkAsksForCodes(t, "1 $/a\n2 $/b", "/1 $/a | /2 $/b")
	checkAsksForCodes(t, "a $/a\nOur shop $/b\nOur blog $/c", "/a $/a | /Our shop $/b | /Our blog $/c")
	checkAsksForCodes(t, "# Links\n\n| Name | URL |\n|---|---|\n| a | $/a |", "/a $/a")
	checkFiles(t, [][2]string{{"| Code | URL |\n|:--|--|\n| `a` | $/a |", "/a $/a"}})
}

func TestNumbersMayBeCodesUnlessTheyCountTheRows(t *testing.T) {
	checkAsksForCodes(t, "id,url\n7,$/a\n1042,$/b\n93,$/c", "/7 $/a | /1042 $/b | /93 $/c")
	checkAsksForCodes(t, `[{"id": 1, "url": "$/a"}, {"id": 10, "url": "$/b"}]`, "/1 $/a | /10 $/b")
	checkFiles(t, [][2]string{
		{"id,url\n1,$/a\n2,$/b", "/ $/a | / $/b"},
		{",url,views\n0,$/a,70\n1,$/b,3", "/ $/a | / $/b"},
	})
}

func TestAnEmptyKeyIsAProblem(t *testing.T) {
	checkSource(t, `{"": "@/", "a": "@/a", " ": {"url": "@/b"}, "/": "@/c"}`, "",
		"!has an empty key", "/a @/a", "!has an empty key", "!root of a domain")
}

func TestARowThatMayBeACommentIsAProblem(t *testing.T) {
	checkFiles(t, [][2]string{
		{"code,url\na,$/a\n#b,$/b", `/a $/a | line 3: code: "#b" begins with #*`},
		{"short url,url\n# https://old.example/b,$/b", `line 2: short_url: "# https://old.example/b" begins with #*`},
		{"code,url\n%23b,$/a\n#\ufe0f\u20e3,$/b\n#\u20e3,$/c", "/#b $/a | /#\ufe0f\u20e3 $/b | /#\u20e3 $/c"},
		{"code,short_url,url,imported_clicks\n#b,https://sho.rt/%23b,$/b,0", "/#b $/b"},
	})
}

func TestAnArrayUnderAnyName(t *testing.T) {
	const list = `[{"code": "a", "url": "@/a"}]`
	checkSource(t, `{"tags": ["x"], "site": {"pages": `+list+`}}`, `only the array "site.pages"`, "/a @/a")
	checkSource(t, `{"users": [{"id": 1}], "pages": `+list+`}`, `only the array "pages"`, "/a @/a")
	checkSource(t, `{"work": `+list+`, "home": `+list+`}`, "", "!refused")
	checkSource(t, `{"code": "b", "url": "@/b", "variants": [{"url": "x.example"}]}`, "", "/b @/b")
	checkSource(t, `[{"a": "@/a"}, {"b": {"url": "@/b"}}]`, "", "/a @/a", "/b @/b")
	checkSource(t, `[{"Ziel": "@/a"}, {"Ziel": "@/b"}]`, "", "/ @/a", "/ @/b")
}

func TestVercelRedirects(t *testing.T) {
	checkLines(t, `{"rewrites": [{"source": "/r", "destination": "@/r"}], "redirects": [
{"source": "/a", "destination": "@/a", "permanent": true}, => /a @/a 308
{"source": "/b", "destination": "@/b", "permanent": false}, => /b @/b 307
{"source": "/c", "destination": "@/c", "statusCode": 301}, => /c @/c 301
{"source": "/u/:name", "destination": "@/:name"}, => !is a pattern
{"source": "/(.*)", "destination": "@/$1"}, => !is a pattern
{"source": "/(d|e)", "destination": "@/d"}, => !is a pattern
{"source": "/f", "destination": "@/f", "has": [{"type": "cookie", "key": "x"}]} => !under the condition
]}`, "not read: rewrites")
	checkSource(t, "code,url,permanent\na,@/a,true", "not kept: permanent", "/a @/a")
}

func TestFormatsThatAreNotReadAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"file_server\nredir /a @/a temporary":                  "a Caddyfile",
		"redir /a @/a\nredir /b @/b":                           "a Caddyfile",
		"{\n\tadmin off\n}\nsho.rt {\n\tredir /a @/a 301\n}":   "a Caddyfile",
		"[[redirects]]\nfrom = \"/a\"\nto = \"@/a\"":           "TOML or INI",
		"slug = a\nurl = @/a":                                  "TOML or INI",
		"<!DOCTYPE html>\n<a href=\"@/a\">A</a>":               "HTML or XML",
		"Dear all\nthe links are in the other file\nSee you\n": "no format that an import reads",
	} {
		got, _ := readSource(t, file)
		testkit.Contains(t, fmt.Sprint(got), "refused", want, "bring CSV")
	}
}

func TestColumnsInOtherLanguages(t *testing.T) {
	const want = `/a $/a "A" off | /b $/b "B"`
	for _, c := range [][3]string{ // the header, and what closes a link and leaves it open
		{"código,url,titulo,ativo", "NÃO", "SIM"},
		{"codigo,enlace,Título,activo", "N", "S"},
		{"Code,Lien,Titre,Désactivé", "VRAI", "non"},
		{"Kürzel,Ziel-URL,Titel,Status", "gesperrt", "aktiv"},
		{"код,ссылка,заголовок,активна", "Нет", "Да"},
		{"短码,长链接,标题,状态", "禁用", "启用"},
		{"code,url,nome,senha", "s3cr", "não"},
	} {
		checkFiles(t, [][2]string{{fmt.Sprintf("%s\na,$/a,A,%s\nb,$/b,B,%s", c[0], c[1], c[2]), want}})
	}
	checkAsksForCodes(t, "nome,url\na,$/a", "/a $/a")
	checkAsksForCodes(t, "origem,destino,código\n/a,$/a,301\n/b,$/b,301", "/a $/a | /b $/b")
	_, err := readJoined(t, "code,url,estado\na,$/a,S", client.ImportOptions{})
	testkit.Contains(t, fmt.Sprint(err), "may or may not close")
}
