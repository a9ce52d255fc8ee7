package sso

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	"shortlist/internal/lib/testkit"
)

// These claims are written after the providers' documentation, and were not captured from them.
func TestClaimsAreReadAsEachProviderMeansThem(t *testing.T) {
	const (
		amy      = `"email": "amy@example.com"`
		verified = amy + `, "email_verified": true`
		gmail    = `"email": "amy@gmail.com", "email_verified": true`
	)
	for name, c := range map[string]struct{ issuer, groupsClaim, token, userInfo, want, problem string }{
		"Google Workspace":     {issuer: googleIssuer, token: verified + `, "hd": "example.com"`, want: "true []"},
		"Google, personal":     {issuer: googleIssuer, token: verified, want: "false []"},
		"Gmail":                {issuer: googleIssuer, token: gmail, want: "true []"},
		"Entra, by default":    {token: amy, userInfo: amy, want: "false []"},
		"Entra, with xms_edov": {token: amy + `, "xms_edov": true, "groups": ["0760"]`, userInfo: amy, want: "true [0760]"},
		"Entra, overage": {
			token: amy + `, "xms_edov": "1", "_claim_names": {"groups": "src1"}`, want: "true []", problem: "too many",
		},
		"Keycloak's paths": {token: verified + `, "groups": ["/design/web"]`, want: "true [/design/web]"},
		"Keycloak's roles": {
			groupsClaim: "realm_access.roles", token: `"realm_access": {"roles": ["a", "b"]}`, want: "false [a b]",
		},
		"a URL as a claim":      {groupsClaim: "https://a.example/g", token: `"https://a.example/g": "x"`, want: "false [x]"},
		"false as text":         {token: amy + `, "email_verified": "false", "xms_edov": true`, want: "false []"},
		"only userinfo":         {userInfo: verified + `, "groups": ["a"]`, want: "true [a]"},
		"the token comes first": {token: verified + `, "groups": []`, userInfo: `"groups": ["a"]`, want: "true []"},
		"a verdict on no email": {token: amy, userInfo: `"email_verified": true`, want: "false []"},
		"groups as objects":     {token: `"groups": [{"id": 1}]`, want: "false []", problem: "not a list of names"},
	} {
		t.Run(name, func(t *testing.T) {
			var token, userInfo claims
			testkit.OK(t, json.Unmarshal([]byte("{"+c.token+"}"), &token))
			testkit.OK(t, json.Unmarshal([]byte("{"+c.userInfo+"}"), &userInfo))
			config := Config{Issuer: c.issuer, GroupsClaim: cmp.Or(c.groupsClaim, "groups")}
			p := config.profile("1", token, userInfo)
			testkit.Same(t, "verified, and the groups", fmt.Sprint(p.EmailVerified, p.Groups), c.want)
			testkit.Same(t, "there is a problem", p.GroupsProblem != "", c.problem != "")
			testkit.Contains(t, p.GroupsProblem, c.problem)
		})
	}
}
