// Package mail writes and sends the server's mails. Package account decides who gets which, and package link finds the
// links for the digest.
//
// Each mail is a job, which is committed with its cause and tried again through an outage of the mail server. The job
// belongs to the server, so only administrators see it. It holds no text and no token: those are made when it runs.
package mail

import (
	"context"
	"errors"
	"log/slog"
	netmail "net/mail"
	"sync/atomic"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/smtp"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

// The kinds of job.
const (
	SendJob   = "mail.send"
	DigestJob = "mail.digest"
)

// Mails wait in separate queues, so that a flood of one kind holds up no other.
const (
	resetQueue job.ServerQueue = iota
	signUpQueue
	invitationQueue
	digestQueue
	webhookQueue
)

// Store keeps how far the digests have got.
type Store interface {
	unit.Committer
	job.CursorStore
}

// Config is a Service's dependencies and settings.
type Config struct {
	Server   *smtp.Server
	From     *netmail.Address
	Accounts *account.Service
	Links    *link.Service
	Expiries *link.ExpiryFinder
	Store    Store
	Log      *slog.Logger
}

// Service sends mail.
type Service struct {
	Config

	mails   *job.Kind[account.Mail, Result]
	digests *job.Kind[digestArgs, Result]

	sent, failures atomic.Uint64
}

// Result is that of a job. A mail is not sent if there turns out to be nothing to say, or nobody to say it to.
type Result struct {
	Sent bool `json:"sent"`
}

// NewService returns a service, and registers its jobs.
func NewService(c Config, runner *job.Runner) *Service {
	s := &Service{Config: c}
	s.mails = job.Register(runner, job.Spec{Name: SendJob, Scope: account.Admin, LongRetry: true}, s.sendAccountMail)
	s.digests = job.Register(runner, job.Spec{Name: DigestJob, Scope: account.Admin, LongRetry: true}, s.sendDigest)
	return s
}

// Sent returns how many mails the mail server has accepted from this node.
func (s *Service) Sent() uint64 { return s.sent.Load() }

// Failures returns how many attempts to send a mail have failed on this node.
func (s *Service) Failures() uint64 { return s.failures.Load() }

// Queue is the account.Outbox.
func (s *Service) Queue(m account.Mail) unit.Write {
	queue := invitationQueue
	switch m.Kind {
	case account.ForgotMail:
		queue = resetQueue
	case account.SignUpMail, account.ConfirmationMail:
		queue = signUpQueue
	case account.WebhookOffMail:
		queue = webhookQueue
	default:
	}
	return s.mails.NewOfServer(queue, string(m.Kind)+" to "+m.To, m)
}

func (s *Service) sendAccountMail(ctx context.Context, _ *job.Attempt, m account.Mail) (Result, error) {
	if send, err := s.Accounts.PrepareMail(ctx, &m); !send || err != nil {
		return Result{}, err
	}
	message := smtp.Message{To: m.To}
	if m.Link != nil {
		message.Secret = m.Link.Token
	}
	err := s.send(ctx, message, string(m.Kind), m)
	if err != nil {
		s.Accounts.DiscardMail(ctx, &m)
	}
	return Result{Sent: err == nil}, err
}

// SendTest sends a mail at once and only once, so that an administrator sees why it fails. A nil Service refuses.
func (s *Service) SendTest(ctx context.Context, caller account.Caller, to string) error {
	if err := caller.Require(account.Admin); err != nil {
		return err
	}
	if s == nil {
		return account.ErrNoMail
	}
	to, err := account.ParseEmail("to", to)
	if err != nil {
		return err
	}
	return s.send(ctx, smtp.Message{To: to}, "test", nil)
}

// send completes a message from a template, and hands it to the mail server. The kind of its error tells the job runner
// whether to try again.
func (s *Service) send(ctx context.Context, m smtp.Message, template string, data any) (err error) {
	if m.Subject, m.Body, err = s.render(template, data); err != nil {
		return err
	}
	m.From = s.From
	failure, failed := errors.AsType[*smtp.Error](s.Server.Send(ctx, m))
	if !failed {
		s.sent.Add(1)
		return nil
	}
	s.failures.Add(1)
	if !failure.Permanent {
		return fault.MailUnavailable.New("the mail server %s has not taken the mail: %s", s.Server, failure.Reason)
	}
	s.Log.Warn("the mail server has refused a mail for good", "mail", template, "reason", failure.Reason)
	return fault.MailRefused.New("the mail server %s has refused the mail: %s", s.Server, failure.Reason)
}
