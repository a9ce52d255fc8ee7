package smtp

import (
	"fmt"
	"strings"
	"testing"

	"shortlist/internal/lib/testkit"
)

func TestOnlyThisMachineGetsAPasswordWithoutVerifiedTLS(t *testing.T) {
	for address, want := range map[string]string{
		"smtp://u:p@mail.example":                 fmt.Sprint("mail.example:587 ", startTLS, " false"),
		"smtp://mail.example:25":                  fmt.Sprint("mail.example:25 ", startTLS, " false"),
		"smtp://u:p@localhost.example":            fmt.Sprint("localhost.example:587 ", startTLS, " false"),
		"smtps://u:p@mail.example/":               fmt.Sprint("mail.example:465 ", implicitTLS, " false"),
		"smtp://relay:25?tls=off":                 fmt.Sprint("relay:25 ", noTLS, " false"),
		"smtp://u:p@localhost:25":                 fmt.Sprint("localhost:25 ", startTLSIfOffered, " true"),
		"smtp://u:p@[::1]:25?tls=off":             fmt.Sprint("[::1]:25 ", noTLS, " false"),
		"smtp://u:p@127.0.0.1:25?tls=required\n":  fmt.Sprint("127.0.0.1:25 ", startTLS, " false"),
		"smtps://amy%40example.com:p@127.0.0.1:1": fmt.Sprint("127.0.0.1:1 ", implicitTLS, " false"),
	} {
		s, err := ParseURL(address)
		testkit.OK(t, err)
		testkit.Same(t, address, fmt.Sprintf("%v %d %t", s, s.security, s.tls.InsecureSkipVerify), want)
	}
}

func TestAWrongURLIsRefusedWithoutQuotingIt(t *testing.T) {
	for address, want := range map[string]string{
		"mail.example:hunter2":                        "takes smtp://",
		"https://u:hunter2@mail.example":              "takes smtp://",
		"smtp://u:hunter2/x@mail.example":             "%2F",
		"smtp://u:12/hunter2@mail.example":            "%2F",
		"smtp://u:12#hunter2@mail.example":            "%23",
		"smtp://u:%hunter2@mail.example":              "%25",
		"smtp://u:hunter2@mail.example:70000":         "takes smtp://",
		"smtp://u:12?hunter2@mail.example":            "unknown option",
		"smtp://u:hunter2@mail.example?tls=maybe":     "unknown option",
		"smtp://hunter2@mail.example":                 "both a user and a password",
		"smtp://u:hunter2@mail.example?tls=off":       "with a password",
		"smtps://u:hunter2@localhost?tls=off":         "together with smtps",
		"smtp://u:12?ca=hunter2@mail.example":         "cannot be read",
		"smtp://u:hunter2@mail.example?ca=config.go":  "no certificate",
		"smtp://u:hunter2@mail.example?tls=off&ca=ca": "together with",
	} {
		_, err := ParseURL(address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v; want an error with %q", address, err, want)
		}
	}
}

func TestAReplyLosesTheSecretsThatItRepeats(t *testing.T) {
	s, err := ParseURL("smtp://u:hunter2@mail.example")
	testkit.OK(t, err)
	testkit.Same(t, "the reply", s.withoutSecrets("535 AHUAaHVudGVyMg== aHVudGVyMg== hunter2 ?token=ABC", "ABC"),
		"535 … … … ?token=…")
}
