package e2e

import (
	"net/http"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestQuotasOnBoardsBindEveryoneButAdministrators(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place, "--board-quota=1", "--member-quota=2")
		const three = `{"events": [{"member": "a", "value": 1}, {"member": "b", "value": 1}, {"member": "c", "value": 1}]}`
		s.board(client.NewBoard{Name: "first"})
		s.board(client.NewBoard{Name: "second"})
		s.must("POST /boards/first/events", three)

		owner := s.member(client.NewUser{Email: amy, Password: password})
		owner.score(owner.board(client.NewBoard{Name: "hers"}), points("a", 1))
		refused(t, owner.api(http.MethodPost, "/boards", `{"name": "more"}`), 429, "the quota is 1 boards")
		testkit.Same(t, "a board that she has", owner.api(http.MethodPost, "/boards", `{"name": "hers"}`).status, 409)
		for _, sender := range []*server{owner, s} { // it is the owner's quota, whoever posts
			refused(t, sender.api(http.MethodPost, "/boards/hers/events", three), 429,
				`1 are left of it; the request has 2 new ones, such as "b"`)
		}

		s.must("PATCH /users/"+amy, `{"board_quota": 0, "member_quota": 3}`)
		owner.board(client.NewBoard{Name: "more"})
		owner.must("POST /boards/hers/events", three)
		usage, err := owner.BoardUsage(t.Context())
		testkit.Same(t, "her usage", []any{usage, err}, []any{client.BoardUsage{Boards: 2, Members: 3, MemberQuota: 3}, nil})
		testkit.Contains(t, s.visit("/-/boards", "Cookie", s.signIn(amy)).body, `3 <span class="soft">of 3 members`)

		leaver := s.member(client.NewUser{Email: zed})
		leaver.score(leaver.board(client.NewBoard{Name: "left"}), points("a", 1))
		s.must("DELETE /users/"+zed+"?transfer_to="+amy, "")
		owner.must("POST /boards/left/events", `{"events": [{"member": "a", "value": 1}]}`)
		refused(t, owner.api(http.MethodPost, "/boards/left/events", three), 429, "0 are left of it")
	})
}
