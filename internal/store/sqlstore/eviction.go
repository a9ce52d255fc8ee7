package sqlstore

import "shortlist/internal/account"

// credentialTables hold what lets someone in as a user. Each has the column user_id.
var credentialTables = []string{
	"sessions", "pending_sign_ins", "second_factors", "one_time_links",
}

func (s executor) evictHolder(w account.EvictHolder) error {
	if err := s.lockAccounts(); err != nil {
		return err
	}
	for _, table := range credentialTables {
		if _, err := s.exec(`DELETE FROM `+table+` WHERE user_id = ?`, w.User); err != nil {
			return err
		}
	}
	_, err := s.exec(`UPDATE api_keys SET version = version + 1, revoked_at = ? WHERE revoked_at IS NULL AND user_id = ?`,
		micros(w.At), w.User)
	return err
}
