package enginetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/engineset"
)

// Mailpit is a real mail server on loopback, for one test. It keeps what it gets, and delivers nothing.
type Mailpit struct {
	Address string // HOST:PORT, for SMTP

	t       *testing.T
	command []string
	web     string
	process *exec.Cmd
	taken   map[string]bool // by the mail's ID
}

// Mail is a mail that Mailpit has received, decoded.
type Mail struct {
	ID, Subject, Text, HTML string
	From                    struct{ Name, Address string }
	To, Cc, Bcc             []struct{ Address string }
	Headers                 map[string][]string
}

// StartMailpit starts a server with further flags, and stops it when the test ends.
func StartMailpit(t *testing.T, flags ...string) *Mailpit {
	t.Helper()
	program := Running(t, "mailpit", "SHORTLIST_TEST_MAILPIT")
	m := &Mailpit{t: t, taken: map[string]bool{}}
	for _, address := range []*string{&m.Address, &m.web} {
		var err error
		*address, err = engineset.FreeAddress("127.0.0.1")
		testkit.OK(t, err)
	}
	m.command = append([]string{
		program, "--smtp", m.Address, "--listen", m.web, "--database", filepath.Join(t.TempDir(), "mail.db"),
		"--quiet", "--disable-version-check", "--smtp-disable-rdns", "--enable-chaos",
	}, flags...)
	t.Cleanup(m.Stop)
	m.Start()
	return m
}

// Start starts the server again after Stop.
func (m *Mailpit) Start() {
	m.t.Helper()
	m.process = exec.Command(m.command[0], m.command[1:]...) //nolint:gosec // scripts/engines has named the program.
	m.process.Stderr = m.t.Output()
	testkit.OK(m.t, m.process.Start())
	for _, address := range []string{m.Address, m.web} {
		testkit.Eventually(m.t, "Mailpit listens", func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
	}
}

// Stop kills the server. Its mail stays.
func (m *Mailpit) Stop() {
	if m.process != nil {
		_ = m.process.Process.Kill() // it may have ended by itself
		_ = m.process.Wait()
		m.process = nil
	}
}

// Flags returns those that make Shortlist send its mail here.
func (m *Mailpit) Flags() []string {
	return []string{"--smtp=smtp://" + m.Address, "--mail-from=Shortlist <links@sho.rt>"}
}

// RefuseRecipients makes the server answer every recipient with an SMTP code, or with 0 accept them again.
func (m *Mailpit) RefuseRecipients(code int) {
	m.t.Helper()
	chaos := "{}"
	if code != 0 {
		chaos = fmt.Sprintf(`{"Recipient": {"ErrorCode": %d, "Probability": 100}}`, code)
	}
	m.call(http.MethodPut, "chaos", strings.NewReader(chaos), new(any))
}

func (m *Mailpit) call(method, path string, body io.Reader, answer any) {
	m.t.Helper()
	req, err := http.NewRequestWithContext(m.t.Context(), method, "http://"+m.web+"/api/v1/"+path, body)
	testkit.OK(m.t, err)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	testkit.OK(m.t, err)
	defer resp.Body.Close()
	testkit.Same(m.t, "Mailpit's status", resp.StatusCode, http.StatusOK)
	testkit.OK(m.t, json.NewDecoder(resp.Body).Decode(answer))
}

// waiting returns the mails that have not been taken, oldest first, without their text.
func (m *Mailpit) waiting() []Mail {
	m.t.Helper()
	var list struct{ Messages []Mail }
	m.call(http.MethodGet, "messages?limit=500", nil, &list)
	slices.Reverse(list.Messages)
	return slices.DeleteFunc(list.Messages, func(mail Mail) bool { return m.taken[mail.ID] })
}

// Untaken returns the recipient and the subject of each mail that has not been taken.
func (m *Mailpit) Untaken() (mails []string) {
	m.t.Helper()
	for _, mail := range m.waiting() {
		mails = append(mails, mail.To[0].Address+": "+mail.Subject)
	}
	return mails
}

// Take waits for the next mail to an address.
func (m *Mailpit) Take(to string) (mail Mail) {
	m.t.Helper()
	testkit.Eventually(m.t, "a mail to "+to+" arrives", func() bool {
		mails := m.waiting()
		i := slices.IndexFunc(mails, func(mail Mail) bool { return mail.To[0].Address == to })
		if i >= 0 {
			mail = mails[i]
		}
		return i >= 0
	})
	m.taken[mail.ID] = true
	m.call(http.MethodGet, "message/"+mail.ID, nil, &mail)
	m.call(http.MethodGet, "message/"+mail.ID+"/headers", nil, &mail.Headers)
	mail.Text = strings.ReplaceAll(mail.Text, "\r\n", "\n")
	return mail
}
