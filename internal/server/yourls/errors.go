package yourls

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
	"shortlist/internal/server/respond"
)

var errUnknownAction = fault.MalformedRequest.New(`Unknown or missing "action" parameter`)

// failure is an error as the API reports it.
type failure struct {
	status  int
	code    string // may be empty
	message string
	simple  string
	detail  string // the cause, where YOURLS's message does not give it
}

// failureOf words an error as YOURLS does, since clients match on its messages. An error that YOURLS does not have gets
// a message that begins with "Error: ", as its "not found" does, because some clients take whatever follows that.
func failureOf(err error, p params) failure {
	f := fault.From(err)
	cause := strings.TrimSpace(strings.Replace(f.Field, "alias", "keyword", 1) + " " + f.Message)
	out := failure{status: respond.Status(f), code: "error:" + string(f.Kind()), message: "Error: " + cause}
	out.simple = out.message
	// A link that YOURLS refuses has no text in the format "simple", where scripts take any text for the short URL.
	refuseLink := func(code, message string) failure {
		return failure{status: http.StatusBadRequest, code: code, message: message, detail: cause}
	}
	switch {
	case errors.Is(err, account.ErrNoKey), errors.Is(err, account.ErrUnknownKey):
		return loginFailure(p)
	case errors.Is(err, errUnknownAction):
		return failure{status: http.StatusBadRequest, message: f.Message, simple: f.Message}
	case f.Kind() == fault.Unauthenticated:
		out.status = http.StatusForbidden
	case f.Kind() == fault.NotFound:
		// YOURLS has no code here, but the client pyourls3 fails without one.
		if out.message, out.simple = "Error: short URL not found", "not found"; p["action"] == "url-stats" {
			out.simple = noSimpleFormat
		}
	case f.Code() == fault.AliasTaken, f.Code() == fault.AliasReserved:
		return refuseLink("error:keyword",
			fmt.Sprintf("Short URL %s already exists in database or is reserved", p["keyword"]))
	case f.Field == "alias":
		return refuseLink("error:keyword", out.message)
	case errors.Is(f, link.ErrOwnURL):
		return refuseLink("error:noloop", "URL is a short URL")
	case f.Field == "url" && slices.Contains([]string{"", "http://", "https://"}, strings.TrimSpace(p["url"])):
		return refuseLink("error:nourl", "Missing or malformed URL")
	case f.Field == "url":
		return refuseLink("error:nourl", out.message)
	case f.Kind() == fault.Invalid:
		out.status = http.StatusBadRequest
	}
	return out
}

func loginFailure(p params) failure {
	message, detail := "Please log in", "send an API key as signature"
	if p["username"] != "" || p["password"] != "" {
		message, detail = "Invalid username or password", "send an API key as password, or as signature"
	} else if p["timestamp"] != "" {
		detail = "a signature with a timestamp needs a key that was made for YOURLS, as by shortlist key add --yourls"
	}
	return failure{status: http.StatusForbidden, message: message, simple: message, detail: detail}
}

// response reports the failure, after any fields that the action has returned.
func (f failure) response(fields object) response {
	fields = append(fields, field{"status", "fail"})
	if f.code != "" {
		fields = append(fields, field{"code", f.code})
	}
	status := strconv.Itoa(f.status)
	fields = append(fields, object{{"message", f.message}, {"errorCode", status}, {"statusCode", status}}...)
	if f.detail != "" {
		fields = append(fields, field{"detail", f.detail})
	}
	return response{f.status, f.simple, fields}
}
