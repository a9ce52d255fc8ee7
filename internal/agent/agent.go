// Package agent reads a User-Agent header: whether a person sent it, and with
// which browser, system and kind of device.
//
// Statistics need only families, under numbers that never change, and a bound
// on how many there are. A few tables give that in microseconds.
package agent

import (
	"slices"
	"strings"
)

// Agent is a browser, a system and a device in twelve bits, or Bot. Its values
// are stored, so the tables' names may be added to but never moved.
type Agent uint16

// Bot is any client that is not a person.
const Bot Agent = 0

// Bits is the width of an Agent.
const Bits = 12

// Facet is one of the three things that an Agent says.
type Facet struct {
	shift, width int
	// names are indexed by their stored value. The first is never a person's.
	names []string
}

// The facets.
var (
	Browser = Facet{6, 6, []string{
		"", "Other", "Chrome", "Safari", "Firefox", "Edge", "Opera", "Samsung Internet", "Internet Explorer", "Brave", "Vivaldi",
		"Yandex", "DuckDuckGo", "UC Browser", "QQ Browser", "Huawei Browser", "Mi Browser", "Silk", "WebView", "Google app",
		"Facebook", "Instagram", "WeChat", "TikTok", "Snapchat", "LinkedIn", "X", "Pinterest", "LINE", "Baidu", "curl", "Wget",
	}}
	System = Facet{2, 4, []string{"Other", "Windows", "macOS", "Linux", "iOS", "Android", "ChromeOS", "HarmonyOS"}}
	Device = Facet{0, 2, []string{"other", "desktop", "mobile", "tablet"}}
)

// Of returns the facet's value in a.
func (f Facet) Of(a Agent) string {
	if i := int(a&f.Mask()) >> f.shift; i < len(f.names) {
		return f.names[i]
	}
	return "Other" // a later release's
}

// Mask returns the facet's bits.
func (f Facet) Mask() Agent { return (1<<f.width - 1) << f.shift }

// Names returns the values that the facet can have.
func (f Facet) Names() []string {
	return slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return name == "" })
}

// Named returns the facet's bits for a value, in any case.
func (f Facet) Named(name string) (Agent, bool) {
	i := slices.IndexFunc(f.names, func(n string) bool { return n != "" && strings.EqualFold(n, name) })
	return Agent(max(i, 0) << f.shift), i >= 0
}

// rule gives a value to a header that has any of its signs. The first rule of a
// list that fits wins, so those who imitate come before those imitated.
type rule struct {
	value Agent
	signs []string
}

func (f Facet) rule(name string, signs ...string) rule {
	value, ok := f.Named(name)
	if !ok {
		panic("agent: no such name: " + name)
	}
	return rule{value, signs}
}

var (
	browsers = []rule{
		Browser.rule("Instagram", "instagram"),
		Browser.rule("Facebook", "fban/", "fbav/", "fb_iab"),
		Browser.rule("WeChat", "micromessenger"),
		Browser.rule("TikTok", "musical_ly", "bytedancewebview", "tiktok"),
		Browser.rule("Snapchat", "snapchat"),
		Browser.rule("LinkedIn", "linkedinapp"),
		Browser.rule("X", "twitter"),
		Browser.rule("Pinterest", "pinterest"),
		Browser.rule("LINE", " line/"),
		Browser.rule("Baidu", "baidu"),
		Browser.rule("Google app", " gsa/"),
		Browser.rule("Edge", "edg/", "edge/", "edga/", "edgios/"),
		Browser.rule("Opera", "opr/", "opera", "opios/", " opt/", " opx/"),
		Browser.rule("Samsung Internet", "samsungbrowser"),
		Browser.rule("Brave", "brave"),
		Browser.rule("Vivaldi", "vivaldi"),
		Browser.rule("Yandex", "yabrowser", "yasearchbrowser"),
		Browser.rule("DuckDuckGo", "duckduckgo", " ddg/"),
		Browser.rule("UC Browser", "ucbrowser", "ucweb"),
		Browser.rule("QQ Browser", "qqbrowser"),
		Browser.rule("Huawei Browser", "huaweibrowser"),
		Browser.rule("Mi Browser", "miuibrowser"),
		Browser.rule("Silk", "silk/"),
		Browser.rule("Firefox", "firefox/", "fxios/"),
		Browser.rule("Internet Explorer", "msie ", "trident/"),
		Browser.rule("WebView", "; wv)"),
		Browser.rule("Chrome", "chrome/", "crios/"),
		Browser.rule("Other", "android", "linux"), // Safari runs on neither
		Browser.rule("Safari", "safari/"),
		Browser.rule("WebView", " mobile/"),
		Browser.rule("curl", "curl/"),
		Browser.rule("Wget", "wget"),
		Browser.rule("Other", ""),
	}
	systems = []rule{
		System.rule("Windows", "windows"),
		System.rule("HarmonyOS", "harmony"),
		System.rule("Android", "android"),
		System.rule("iOS", "iphone", "ipad", "ipod", "(ios"),
		System.rule("ChromeOS", " cros "),
		System.rule("macOS", "macintosh", "mac os x"),
		System.rule("Linux", "linux"),
	}
	devices = []rule{
		Device.rule("other", "smarttv", "smart-tv", " tv", "googletv", "appletv", "hbbtv", "; aft", "crkey", "xbox", "playstation", "nintendo"),
		Device.rule("tablet", "ipad", "(tablet", "; tablet;", "kindle"),
		Device.rule("mobile", "mobi", "iphone", "ipod", "phone", "midp", "opera mini", "dalvik"),
		Device.rule("tablet", "android"), // which says Mobile on phones
		Device.rule("desktop", "windows", "macintosh", "x11"),
	}
)

// maxHeaderBytes is as much of a header as is looked at.
const maxHeaderBytes = 512

// Parse reads a User-Agent header.
func Parse(header string) Agent {
	header = strings.ToLower(strings.TrimSpace(header[:min(len(header), maxHeaderBytes)]))
	if isBot(header) {
		return Bot
	}
	var a Agent
	for _, rules := range [][]rule{browsers, systems, devices} {
		if i := slices.IndexFunc(rules, func(r rule) bool { return hasAny(header, r.signs) }); i >= 0 {
			a |= rules[i].value
		}
	}
	return a
}

func hasAny(header string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(header, sign) })
}
