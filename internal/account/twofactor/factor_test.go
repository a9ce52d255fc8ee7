package twofactor

import (
	"testing"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
)

func TestCodesAsPeopleTypeThem(t *testing.T) {
	// The secret and the time are those of a test vector of RFC 6238, whose last six digits are the code.
	secret, at := secretEncoding.EncodeToString([]byte("12345678901234567890")), time.Unix(1111111109, 0)
	for code, right := range map[string]bool{
		"081804": true, " 081 804\n": true, "081-804": true, "081\u00a0804": true, //nolint:gocritic // People paste spaces.
		"０８１８０４": true, "\u202a081804": true,
		"81804": false, "0818040": false, "081805": false, "": false,
	} {
		testkit.Same(t, code, stepOf(secret, code, at) != 0, right)
	}
	f := Factor{RecoveryHashes: []string{recoveryHash("abcdloop2345wxyz")}}
	testkit.Same(t, "a recovery code, twice",
		[]bool{f.useRecoveryCode("ABCD 10op-2345 wxyz"), f.useRecoveryCode("abcdloop2345wxyz")}, []bool{true, false})
}

func TestTheWaitDoublesUpToADay(t *testing.T) {
	now := time.Now()
	for failures, want := range map[int]time.Duration{
		4: 0, 5: time.Minute, 6: 2 * time.Minute, 15: 1024 * time.Minute, 16: duration.Day, 10_000: duration.Day,
	} {
		f := Factor{Failures: failures, FailedAt: now}
		testkit.Same(t, "the wait", f.wait(now), want)
	}
}
