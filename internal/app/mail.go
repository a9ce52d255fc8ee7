package app

import (
	"errors"
	"fmt"
	netmail "net/mail"

	"shortlist/internal/lib/smtp"
	"shortlist/internal/link"
	"shortlist/internal/mail"
)

// mailSettings checks the flags about mail, and returns them as a part of a configuration. Without --smtp, that has no
// Server.
func (c *Config) mailSettings() (m mail.Config, err error) {
	switch {
	case c.SMTP == "" && c.MailFrom == "":
		return m, nil
	case c.SMTP == "":
		return m, errors.New("--mail-from needs --smtp")
	case c.MailFrom == "":
		return m, errors.New("--smtp needs --mail-from, the address that mail is sent from")
	}
	if m.Server, err = smtp.ParseURL(c.SMTP); err != nil {
		return m, fmt.Errorf("--smtp %w", err)
	}
	if m.From, err = netmail.ParseAddress(c.MailFrom); err != nil {
		return m, errors.New(`--mail-from takes one address, such as links@example.com or "Shortlist <links@example.com>"`)
	}
	return m, nil
}

func (a *App) wireMail() {
	c, _ := a.config.mailSettings() // Open has checked them
	if c.Server == nil {
		return
	}
	if a.config.BaseURL == "" {
		a.log.Warn("without --base-url, the links in mails lead to " + a.BaseURL)
	}
	c.Accounts, c.Links, c.Store, c.Log = a.accounts, a.links, a.store, a.log
	c.Expiries = &link.ExpiryFinder{Links: a.links, Lister: a.linkStore, Warnings: a.store}
	a.mail = mail.NewService(c, a.jobs)
	a.accounts.Outbox = a.mail.Queue
}
