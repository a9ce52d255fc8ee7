package account

import (
	"fmt"
	"path"
	"strings"
	"time"
)

const (
	// Bounds on one value in an entry, and on all of them, in characters.
	maxDetailLength  = 500
	maxDetailsLength = 2000
	// entryBytes is roughly the size of an entry, not counting its strings.
	entryBytes = 100
)

// AuditEntry is a change in the audit log. It holds no secret and no IP address. An *AuditEntry is a unit.Write.
type AuditEntry struct {
	ID      int64
	At      time.Time
	User    int64  // 0 for a caller without an account
	Email   string // the user's at the time
	Key     int64  // 0 for a session, or the server's command line
	Action  string // such as link.edit
	Subject string // what was changed
	Details string

	// Charge counts the entry against its user's quota. If that is exceeded, the whole unit of work is refused.
	Charge Charge
}

// Audit returns the entry for something that the caller is doing. Deleting, erasing and revoking cost nothing, since
// they must always be possible, and can be done again only after something that has a cost.
func (c *Caller) Audit(at time.Time, action, subject, details string) *AuditEntry {
	e := &AuditEntry{At: at, User: c.User, Email: c.Email, Key: c.Key, Action: action, Subject: subject, Details: details}
	if verb := path.Ext(action); verb != ".delete" && verb != ".erase" && verb != ".revoke" {
		c.ChargeRecord(&e.Charge, entryBytes+len(c.Email)+len(subject)+len(details), at)
	}
	return e
}

// AuditDetails lists what a change has set.
type AuditDetails []string

// Add lists a field with its value, if it was given.
func (d *AuditDetails) Add(given bool, field string, value any) {
	if !given {
		return
	}
	switch v := value.(type) {
	case time.Time:
		if value = v.Format(time.RFC3339); v.IsZero() {
			value = "none"
		}
	case *int64:
		if value = "none"; v != nil {
			value = *v
		}
	}
	*d = append(*d, fmt.Sprintf("%s: %.*s", field, maxDetailLength, strings.ReplaceAll(fmt.Sprint(value), "\x00", `\0`)))
}

func (d *AuditDetails) String() string {
	return fmt.Sprintf("%.*s", maxDetailsLength, strings.Join(*d, "; "))
}
