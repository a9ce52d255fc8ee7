package sso

import (
	"cmp"
	"fmt"
	"strings"

	"shortlist/internal/account"
)

const googleIssuer = "https://accounts.google.com"

// claims are what an ID token or the userinfo endpoint says about a person.
type claims map[string]any

// profile reads the claims. Those of the ID token come first, and inUserInfo may be nil.
func (c *Config) profile(subject string, inToken, inUserInfo claims) account.Profile {
	p := account.Profile{Issuer: c.Issuer, Subject: subject, Name: cmp.Or(inToken.text("name"), inUserInfo.text("name"))}

	source := inToken // an address and the word that it is verified must come from the same place
	if !inToken.judgesEmail() && inUserInfo.text("email") != "" {
		source = inUserInfo
	}
	p.Email, p.EmailVerified = source.text("email"), isTrue(source.verdict())
	// Anyone who could once read mail at an address can make a personal Google account with it, and keep that after
	// leaving the company. Google vouches only for Gmail, and for Workspace accounts, which have the claim hd.
	if c.Issuer == googleIssuer && source.text("hd") == "" && !isGmail(p.Email) {
		p.EmailVerified = false
	}

	if c.GroupsClaim == "" {
		return p
	}
	groups := inToken.find(c.GroupsClaim)
	if groups == nil {
		groups = inUserInfo.find(c.GroupsClaim)
	}
	var ok bool
	if p.Groups, ok = textList(groups); !ok {
		p.GroupsProblem = fmt.Sprintf("The provider's claim %q is not a list of names, so no groups were taken.",
			c.GroupsClaim)
	} else if groups == nil && inToken.withholds(c.GroupsClaim) {
		p.GroupsProblem = "The provider sent no groups, because there are too many for its token. " +
			"Have it send only those that are assigned to this application."
	}
	return p
}

// complete reports whether there is no need to ask the userinfo endpoint.
func (c claims) complete(groupsClaim string) bool {
	return c.judgesEmail() && (groupsClaim == "" || c.find(groupsClaim) != nil)
}

// judgesEmail reports whether the claims have an address, and say whether it is verified.
func (c claims) judgesEmail() bool { return c.text("email") != "" && c.verdict() != nil }

// verdict returns the claim that says whether the email is verified, or nil. Entra never sends the standard one. Its
// xms_edov says that the address is in a domain that the person's organization has proved to own.
func (c claims) verdict() any {
	if verified := c["email_verified"]; verified != nil {
		return verified
	}
	return c["xms_edov"]
}

// withholds reports whether the claims say that a claim exists but was left out, as Entra does past 200 groups.
func (c claims) withholds(name string) bool {
	elsewhere, _ := c["_claim_names"].(map[string]any)
	return elsewhere[name] != nil || name == "groups" && isTrue(c["hasgroups"])
}

func (c claims) text(name string) string {
	text, _ := c[name].(string)
	return text
}

// find returns the claim with a name, which may be a URL, or else the one at a path such as realm_access.roles.
func (c claims) find(name string) any {
	if value, found := c[name]; found {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[first].(map[string]any); ok {
		return claims(inner).find(rest)
	}
	return nil
}

// isTrue allows for providers that send a boolean as text or as a number.
func isTrue(value any) bool { return value == true || value == "true" || value == "1" || value == 1.0 }

// textList reads a claim that is absent, one name, or a list of names.
func textList(value any) (names []string, ok bool) {
	list, isList := value.([]any)
	if !isList && value != nil && value != "" {
		list = []any{value}
	}
	for _, item := range list {
		name, ok := item.(string)
		if !ok {
			return nil, false
		}
		names = append(names, name)
	}
	return names, true
}

func isGmail(email string) bool {
	email = strings.ToLower(email)
	return strings.HasSuffix(email, "@gmail.com") || strings.HasSuffix(email, "@googlemail.com")
}
