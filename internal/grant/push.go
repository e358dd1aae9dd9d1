package grant

import (
	"cmp"
	"os"
	"time"

	"agentrelay/internal/state"
)

// nextPushTime is how long leave for one push waits for that push.
const nextPushTime = 10 * time.Minute

// A Push is leave to push.
type Push struct {
	Period
	// Once makes the first push use it up.
	Once bool `json:"once"`
}

// NewPush returns leave for every push within span, or for the next one if span is 0.
func NewPush(span time.Duration) Push { return Push{fromNow(cmp.Or(span, nextPushTime)), span == 0} }

func (p Push) String() string {
	if p.Once {
		return "the next push from outside a supervised process, until " + p.end()
	}
	return "every push from outside a supervised process, until " + p.end()
}

// Save puts the leave in force, in place of any earlier one.
func (p Push) Save(dir state.Dir) error { return save(pushFile(dir), p) }

// UsePush reports whether a push has leave. Of several pushes at once, only one
// gets leave that was given for one.
func UsePush(dir state.Dir) bool {
	p := load[Push](pushFile(dir))
	return p.holds() && (!p.Once || os.Remove(pushFile(dir)) == nil)
}
