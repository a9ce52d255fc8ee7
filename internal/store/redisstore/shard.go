package redisstore

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
)

// A shard is four Redis keys in one cluster slot. These constants are their indexes in a script's KEYS.
const (
	// stateKey is a hash of the shard's generation (a random ID of the build), its position, its number of members, and
	// the index's number of shards. The position is negative while the index is being built.
	stateKey = "1"
	// orderKey is a sorted set of rank keys, all with the score 0.
	orderKey = "2"
	// membersKey is a hash from each member to the prefix of their rank key.
	membersKey = "3"
	// frozenKey exists only during Verify. For each member who has moved since that began, it has their earlier prefix.
	frozenKey = "4"
)

const (
	// indexTTL is how long an index that no node follows is kept.
	indexTTL = 6 * time.Hour
	// callTimeout is how long one call to a shard may take.
	callTimeout = 2 * time.Second
	// maxArguments is how many arguments one command in a script may have, to fit Lua's stack. It must be even.
	maxArguments = 4000
)

// shardScript runs some commands atomically, if the shard is complete, has the given generation, and has the given
// version (or that is empty). It returns the version, the number of members, and the commands' replies. A version is
// the position, followed by a star while the shard is frozen.
var shardScript = rueidis.NewLuaScript(`
local state = redis.call('HMGET', KEYS[1], 'generation', 'position', 'members')
local count = redis.call('ZCARD', KEYS[2])
if state[1] and state[1] ~= ARGV[1] then
  return 'replaced'
elseif not state[1] or count ~= tonumber(state[3]) or count ~= redis.call('HLEN', KEYS[3]) then
  return 'damaged'
end
local version = state[2] .. string.rep('*', redis.call('EXISTS', KEYS[4]))
if ARGV[2] ~= '' and ARGV[2] ~= version then
  return 'moved'
end
local replies, i = {version, count}, 3
while i <= #ARGV do
  local last = i + 2 + tonumber(ARGV[i + 2])
  replies[#replies + 1] = redis.call(ARGV[i], KEYS[tonumber(ARGV[i + 1])], unpack(ARGV, i + 3, last))
  i = last + 1
end
return replies`)

var (
	errMoved     = repairing(errors.New("a shard has moved on meanwhile"))
	errBehind    = repairing(errors.New("a shard has lost its latest writes"))
	scriptErrors = map[string]error{
		"replaced": repairing(board.ErrIndexReplaced),
		"damaged":  repairing(board.ErrIndexDamaged),
		"moved":    errMoved,
	}
)

func repairing(cause error) error {
	return fault.BoardNotReady.New("the board's index is being mended; try again shortly").WithCause(cause)
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fault.StoreUnavailable.New("the server of rank indexes is not available; try again shortly").WithCause(err)
}

type shard struct {
	client     func() rueidis.Client
	keys       []string
	generation string
}

// commands are what shardScript is to run.
type commands []string

func (c *commands) add(command, key string, args ...string) {
	*c = append(append(*c, command, key, strconv.Itoa(len(args))), args...)
}

// addAll is add for any number of arguments, for which it may take several commands.
func (c *commands) addAll(command, key string, args []string) {
	for some := range slices.Chunk(args, maxArguments) {
		c.add(command, key, some...)
	}
}

// setState ends a write: it stores the shard's new state, and renews the TTL of its keys.
func (c *commands) setState(position, members int64) {
	c.add("HSET", stateKey, "position", strconv.FormatInt(position, 10), "members", strconv.FormatInt(members, 10))
	c.renew()
}

func (c *commands) renew() {
	for _, key := range []string{stateKey, orderKey, membersKey} {
		c.add("EXPIRE", key, seconds(indexTTL))
	}
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

// scriptReply is the state in which shardScript found a shard, and the commands' replies that have not been read yet.
type scriptReply struct {
	version  string
	position int64
	frozen   bool
	members  int64
	replies  []rueidis.RedisMessage
}

func (s *shard) run(ctx context.Context, version string, c commands) (reply scriptReply, _ error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	message, err := shardScript.Exec(ctx, s.client(), s.keys, append([]string{s.generation, version}, c...)).ToMessage()
	if err != nil {
		return reply, unavailable(err)
	}
	if !message.IsArray() {
		return reply, scriptErrors[stringOf(&message)]
	}
	reply.replies, _ = message.ToArray()
	reply.version, reply.members = stringOf(reply.next()), reply.number()
	var position string
	position, reply.frozen = strings.CutSuffix(reply.version, "*")
	if reply.position, err = strconv.ParseInt(position, 10, 64); err != nil {
		return reply, scriptErrors["damaged"]
	}
	return reply, nil
}

// The methods below ignore errors, because the script's own commands decide the types of the replies.

func (reply *scriptReply) next() *rueidis.RedisMessage {
	message := &reply.replies[0]
	reply.replies = reply.replies[1:]
	return message
}

func (reply *scriptReply) number() int64 {
	n, _ := reply.next().AsInt64()
	return n
}

// stringOf returns "" for a nil reply.
func stringOf(m *rueidis.RedisMessage) string {
	s, _ := m.ToString()
	return s
}

func (reply *scriptReply) stringList() (list []string) {
	items, _ := reply.next().ToArray()
	for i := range items {
		list = append(list, stringOf(&items[i]))
	}
	return list
}

// allStrings reads the replies to an addAll of count arguments.
func (reply *scriptReply) allStrings(count int) (list []string) {
	for len(list) < count {
		list = append(list, reply.stringList()...)
	}
	return list
}
