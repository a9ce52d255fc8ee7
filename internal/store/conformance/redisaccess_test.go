package conformance

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/redisstore"
)

const (
	// safeUser is what hardening guides and hosted servers give.
	safeUser = "user app on >secret ~shortlist:* +@all -@dangerous"
	// leastUser has only the commands that docs/guides/redis.md lists.
	leastUser = "user app on >secret ~shortlist:* +ping +get +set +unlink +exists +expire +pexpire +pttl +eval +evalsha " +
		"+hget +hmget +hgetall +hset +hdel +hlen +zadd +zrem +zcard +zmscore +zlexcount +zrangebylex +zrevrangebylex"
)

// redisUser is a node with its cache and its ranks at one URL.
type redisUser struct {
	*scorer

	cache  *redisstore.Cache
	log    *engineLog
	points int64
}

func useRedis(t *testing.T, url string) *redisUser {
	s, log := newScorer(t, enginetest.SQLite(t)), &engineLog{}
	config := redisstore.Config{Flag: "--redis", URL: url, Deployment: s.deployment, Log: log.logger(t)}
	cache, err := redisstore.OpenCache(t.Context(), config, nil)
	testkit.OK(t, err)
	t.Cleanup(func() { testkit.OK(t, cache.Close()) })
	config.Flag = "--rank-redis"
	s.ranks, err = redisstore.OpenRanks(t.Context(), config, 2)
	testkit.OK(t, err)
	t.Cleanup(func() { testkit.OK(t, s.ranks.Close()) })
	s = s.another()
	s.create(board.Draft{Name: "b"})
	return &redisUser{scorer: s, cache: cache, log: log}
}

// works waits until a new entry is cached, a limit holds, and a new score is ranked.
func (u *redisUser) works() {
	u.t.Helper()
	key := rand.Text()
	testkit.Eventually(u.t, "the cache takes an entry", func() bool {
		u.cache.Put(key, []byte("entry"))
		return string(u.cache.Get(u.t.Context(), key)) == "entry"
	})
	testkit.Eventually(u.t, "a limit holds", func() bool {
		return u.cache.Take([]byte(key), 1, time.Hour, 0, time.Now()) > 0
	})
	u.points++
	u.sendUntilAccepted(key, scoreEvent("amy", 1))
	u.shows("b", "", fmt.Sprint("1: amy=", u.points))
}

// usesEveryCommand goes on from works.
func (u *redisUser) usesEveryCommand() {
	u.t.Helper()
	u.works()
	ctx := u.t.Context()
	u.post("b", crowd(0, 10)...)
	u.ranked("member-9", 11, 11)
	testkit.OK(u.t, errorOf(u.Remove(ctx, member, "b", "", "member-0")))
	u.ranked("member-9", 10, 10)
	result, err := u.Verify(ctx, member, "b", "")
	testkit.Same(u.t, "the result of verifying", []any{result, err}, []any{board.VerifyResult{Checked: 10}, nil})
	_, err = u.Rebuild(ctx, member, "b", "")
	testkit.OK(u.t, err)
	testkit.OK(u.t, u.Delete(ctx, member, "b"))
	testkit.OK(u.t, u.cache.Ping(ctx))
}

func redisRefusal(t *testing.T, url string) string {
	ranks, err := redisstore.OpenRanks(t.Context(),
		redisstore.Config{Flag: "--rank-redis", URL: url, Log: new(engineLog).logger(t)}, 0)
	if err == nil {
		testkit.OK(t, ranks.Close())
	}
	return fmt.Sprint(err)
}

func startRedisCluster(t *testing.T, lines ...string) *redisServer {
	server := startRedis(t, append(lines, "cluster-enabled yes", "cluster-announce-ip 127.0.0.1")...)
	server.run("CLUSTER ADDSLOTSRANGE 0 16383")
	server.await("CLUSTER INFO", "cluster_state:ok")
	return server
}

func TestRedisNeedsNoDangerousCommand(t *testing.T) {
	t.Parallel()
	optional := []string{"info", "client", "client|setinfo", "cluster", "cluster|slots", "cluster|shards"}
	for name, start := range map[string]func(*testing.T) *redisServer{
		"one server":          func(t *testing.T) *redisServer { return startRedis(t, safeUser) },
		"a cluster":           func(t *testing.T) *redisServer { return startRedisCluster(t, safeUser) },
		"the listed commands": func(t *testing.T) *redisServer { return startRedis(t, leastUser) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			useRedis(t, "redis://app:secret@"+server.address()).usesEveryCommand()
			denials, err := server.Do(t.Context(), server.B().AclLog().Count(100).Build()).ToArray()
			testkit.OK(t, err)
			for _, denial := range denials {
				fields, _ := denial.AsMap()
				object := fields["object"]
				if command, _ := object.ToString(); !slices.Contains(optional, command) {
					t.Errorf("%s was refused, and is not optional", command)
				}
			}
		})
	}
}

func TestRanksAreRightOnAServerThatEvictsUnseen(t *testing.T) {
	t.Parallel()
	server := startRedis(t, safeUser, "maxmemory-policy allkeys-lru")
	u := useRedis(t, "redis://app:secret@"+server.address())
	u.works()
	testkit.Contains(t, u.log.String(), "--rank-redis does not tell its maxmemory-policy")
	server.run("CONFIG SET maxmemory 1")
	server.await("DBSIZE", "0")
	server.run("CONFIG SET maxmemory 0")
	u.works()
}

func TestADemotedPrimaryIsLeft(t *testing.T) {
	t.Parallel()
	for _, naming := range []string{"one address", "every address"} {
		t.Run(naming, func(t *testing.T) {
			t.Parallel()
			old := startRedis(t)
			next, endpoint := startRedis(t, "replicaof 127.0.0.1 "+old.port), newEndpoint(t, old)
			hosts := endpoint.address
			if naming == "every address" {
				hosts = next.address() + "?addr=" + old.address()
			}
			u := useRedis(t, "redis://"+hosts)
			u.works()

			old.run("REPLICAOF 127.0.0.1 " + next.port)
			meanwhile := u.cache.Ping(t.Context())
			next.run("REPLICAOF NO ONE")
			endpoint.target.Store(next)
			u.works()
			testkit.Contains(t, fmt.Sprint(meanwhile), "it is a replica")
		})
	}
}

func TestSentinelsAreFollowedOverTLS(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	const secure = "tls-replication yes"
	// The servers' certificates are for their addresses, and the Sentinel's for its name.
	first := startRedis(t, safeUser, secure, ca.serving("127.0.0.1"))
	second := startRedis(t, safeUser, secure, ca.serving("127.0.0.1"), "replicaof 127.0.0.1 "+first.tlsPort)
	second.await("INFO replication", "master_link_status:up")
	sentinel := startRedis(t, secure, ca.serving("localhost"), "user asker on >word +sentinel|get-master-addr-by-name",
		"sentinel monitor main 127.0.0.1 "+first.tlsPort+" 1", "sentinel down-after-milliseconds main 3000")
	gone := startRedis(t)
	gone.kill()
	url := fmt.Sprintf("redis://app:secret@localhost:%s?addr=localhost:%s&%s&sentinel_user=asker", gone.port,
		sentinel.tlsPort, ca.options())

	testkit.Contains(t, redisRefusal(t, url+"&sentinel_password=wrong&master_set=main"),
		"does not take sentinel_user and sentinel_password")
	testkit.Contains(t, redisRefusal(t, url+"&sentinel_password=word&master_set=other"), `knows no master_set "other"`)
	testkit.Contains(t, redisRefusal(t, "redis://"+sentinel.address()), "master_set=NAME")
	testkit.Contains(t, redisRefusal(t, "redis://"+first.address()+"?master_set=main"), "it is no Sentinel")
	u := useRedis(t, url+"&sentinel_password=word&master_set=main")
	u.works()

	// The old primary goes on taking writes for some seconds, so only the Sentinel can tell.
	testkit.Eventually(t, "the Sentinel starts a failover", func() bool {
		return sentinel.Do(t.Context(), sentinel.B().SentinelFailover().Master("main").Build()).Error() == nil
	})
	for _, flag := range []string{"--redis", "--rank-redis"} {
		u.log.await(t, flag+` has connected again" server=`+second.tlsAddress())
	}
	first.kill()
	sentinel.kill()
	u.works()
}

func TestRedisWithAPrivateAuthorityAndAClientCertificate(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	server := startRedis(t, ca.serving("127.0.0.1"))
	url := "rediss://" + server.tlsAddress()
	useRedis(t, url+"?"+ca.options()).works()
	testkit.Contains(t, redisRefusal(t, url), "unknown authority", "?ca=FILE")
	testkit.Contains(t, redisRefusal(t, url+"?"+newAuthority(t).options()), "unknown authority")
	testkit.Contains(t, redisRefusal(t, "rediss://localhost:"+server.tlsPort+"?"+ca.options()), "certificate", "localhost")
	testkit.Eventually(t, "the server's alert arrives ahead of its reset", func() bool {
		return strings.Contains(redisRefusal(t, url+"?ca="+ca.file("ca")), "?cert=FILE")
	})

	// As in a hosted cluster, the servers are known by address and share a certificate for one name.
	cluster := startRedisCluster(t, ca.serving("localhost"), "tls-cluster yes")
	useRedis(t, "rediss://localhost:"+cluster.tlsPort+"?"+ca.options()).works()
}

func TestWhatIsWrongWithARedisURLIsNamed(t *testing.T) {
	t.Parallel()
	server := startRedis(t, "user app on >secret ~other:* +@all")
	cluster := startRedisCluster(t, safeUser+" -cluster")
	url := "redis://app:secret@" + server.address()
	for url, want := range map[string]string{
		url:                               "ACL is too narrow",
		url + "?cacert=ca.pem":            `no option "cacert"`,
		url + "?tls=false":                "tls can only be true",
		url + "?ca=":                      "ca needs a value",
		url + "?ca=absent.pem":            "ca: open absent.pem",
		url + "?cert=absent.pem":          "cert: open absent.pem",
		url + "?sentinel_password=secret": "goes with master_set",
		url + "?master_set=m&sentinel_password=secret%": "percent-encode",
		"redis://app:secret2@" + server.address():       "does not take the URL's user and password",
		"redis://app:secret@" + cluster.address():       "+cluster|slots",
	} {
		got := redisRefusal(t, url)
		if testkit.Contains(t, got, "--rank-redis", want); strings.Contains(got, "secret") {
			t.Errorf("the password is in %q", got)
		}
	}
}
