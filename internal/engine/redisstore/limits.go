package redisstore

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/redis/rueidis"
)

// takeScript is throttle.Limiter's rule, in milliseconds. A key holds the time at which its
// whole burst will be back.
var takeScript = rueidis.NewLuaScript(`
local count, every, slack, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local ahead = math.max((tonumber(redis.call('GET', KEYS[1])) or 0) - now, 0)
if ahead > slack then
  return ahead - slack
end
if count > 0 then
  redis.call('SET', KEYS[1], now + ahead + every, 'PX', ahead + every)
end
return 0`)

// Take implements throttle.Shared.
func (c *Cache) Take(key []byte, count int, every, slack time.Duration, now time.Time) (wait time.Duration) {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write(key)
	var args []string
	for _, n := range []int64{int64(count), max(every.Milliseconds(), 1), slack.Milliseconds(), now.UnixMilli()} {
		args = append(args, strconv.FormatInt(n, 10))
	}
	c.use(c.life, cachePatience, func(ctx context.Context, client rueidis.Client) error {
		ms, err := takeScript.Exec(ctx, client, []string{c.key("limit:", hex.EncodeToString(mac.Sum(nil)[:16]))}, args).AsInt64()
		wait = time.Duration(ms) * time.Millisecond
		return err
	})
	return wait
}
