// Package stream reads what a headless agent prints during one turn: the ID of
// its conversation, what it has used, its last message, and any trouble with its
// model.
//
// Each known agent has a decoder for its JSON lines. Any other program's output
// is plain text, in which only the last line can tell of trouble. A line that can't
// be read is passed over, and only the agent's own error events are searched for
// trouble: a model or a test may well print "rate limit".
//
// Nothing here is redacted or made safe for a terminal.
package stream

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"agentrelay/internal/lazy"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
)

// A Turn is what the output has shown so far.
type Turn struct {
	// Session is the ID with which the conversation can be resumed.
	Session string
	// Usage is this turn's alone. Totals are the conversation's, for an agent that
	// counts across resumes.
	Usage, Totals night.Usage
	// Message is the model's last.
	Message string
	// Steps counts the signs of progress: the model's messages and tool calls.
	Steps int
	// Trouble is the latest error, unless there was progress since.
	Trouble *Trouble
	// Over is set once the model has said its last word, and Failed once the agent
	// has said that it gave up.
	Over, Failed bool
	// Complaint is the last line on stderr.
	Complaint string
}

// A Reader follows one turn.
type Reader struct {
	Turn
	// Now tells the time from which "try again in" counts.
	Now func() time.Time
	// Said, if set, is given each piece of the output that a person would want to read.
	Said func(text string)

	format format
	// before is the conversation's totals at the start of the turn.
	before night.Usage
	// settled is the part of the usage that is no longer an estimate.
	settled night.Usage
	// lastID is that of the last message, which may come in several lines.
	lastID string
}

// A format is one agent's output.
type format struct {
	decode func(r *Reader, line []byte)
	// priced is set if it names costs, and counted if it names tokens.
	priced, counted bool
	// retrying matches the lines on stderr that tell of trouble.
	retrying func() *regexp.Regexp
}

var formats = map[string]format{
	"claude":   {decode: decodeClaude, priced: true, counted: true},
	"codex":    {decode: decodeCodex, counted: true},
	"gemini":   {decode: decodeGemini, counted: true, retrying: lazy.Regexp(`^Attempt \d+ failed`)},
	"opencode": {decode: decodeOpenCode, priced: true, counted: true},
	"copilot":  {decode: decodeCopilot},
}

// Priced reports whether the agent with this profile name tells what it costs.
func Priced(agent string) bool { return formats[agent].priced }

// Counted reports whether the agent with this profile name tells its tokens.
func Counted(agent string) bool { return formats[agent].counted }

// New returns a Reader for the agent with this profile name, or "" for any other
// program. totals is [Turn.Totals] of the turn that this one resumes, if any.
func New(agent string, totals night.Usage) *Reader {
	return &Reader{Turn: Turn{Totals: totals}, Now: time.Now, format: formats[agent], before: totals}
}

// Stdout takes one line of stdout.
func (r *Reader) Stdout(line []byte) {
	switch line = bytes.TrimSpace(line); {
	case len(line) == 0:
	case r.format.decode == nil:
		r.Message = ui.Uncoloured(string(line))
		r.plain(r.Message)
	case line[0] == '{' && json.Valid(line):
		r.format.decode(r, line)
	}
}

// Stderr takes one line of stderr.
func (r *Reader) Stderr(line []byte) {
	text := strings.TrimSpace(ui.Uncoloured(string(line)))
	if text == "" {
		return
	}
	if r.Complaint = text; r.format.decode == nil {
		r.plain(text)
		return
	}
	r.say(text)
	if r.Steps == 0 && lostSession().MatchString(text) || r.format.retrying != nil && r.format.retrying().MatchString(text) {
		r.trouble(0, text)
	}
}

var loopback = lazy.Regexp(`(?i)\blocalhost\b|\b127\.\d+\.\d+\.\d+\b|::1\b`)

// plain takes a line of a program that has no profile.
func (r *Reader) plain(text string) {
	r.step(text)
	// Its line may be about anything, so it is never taken to need the owner.
	// A port of this machine that does not answer is no lost network.
	if t := r.classify(0, text); t.Cause.Passing() && (t.Cause != night.Network || !loopback().MatchString(text)) {
		r.Trouble = t
	}
}

// step notes progress, which ends any trouble.
func (r *Reader) step(text string) {
	r.Steps, r.Trouble, r.Over, r.Failed = r.Steps+1, nil, false, false
	r.say(text)
}

// message notes a whole message of the model's.
func (r *Reader) message(text string) {
	if r.step(text); strings.TrimSpace(text) != "" {
		r.Message = text
	}
}

func (r *Reader) say(text string) {
	if r.Said != nil && text != "" {
		r.Said(text)
	}
}

// An ID becomes an argument of the agent's next command.
var sessionID = lazy.Regexp(`^\w[\w-]{0,127}$`)

func (r *Reader) session(id string) {
	if sessionID().MatchString(id) {
		r.Session = id
	}
}

// use adds to the turn's usage.
func (r *Reader) use(u night.Usage) {
	if sound(u) {
		r.Usage = r.Usage.Plus(u)
	}
}

// total takes the conversation's running totals, and works out the turn's share.
// Totals that have shrunk were counted afresh.
func (r *Reader) total(now night.Usage) {
	if !sound(now) {
		return
	}
	share := now
	if was := r.before.Tokens; was != nil && now.Tokens != nil {
		share.Tokens = new(now.Tokens.Plus(night.Tokens{Input: -was.Input, Output: -was.Output, CacheRead: -was.CacheRead, CacheWrite: -was.CacheWrite}))
	}
	if now.USD != nil {
		share.USD = new(*now.USD - r.before.Spent())
	}
	if r.Usage, r.Totals = share, now; !sound(share) {
		r.Usage = now
	}
}

// sound reports whether figures could be true, and can't undo or overflow a sum.
func sound(u night.Usage) bool {
	const most = 1e12
	if t := u.Tokens; t != nil && (min(t.Input, t.Output, t.CacheRead, t.CacheWrite) < 0 || max(t.Input, t.Output, t.CacheRead, t.CacheWrite) > most) {
		return false
	}
	return u.Spent() >= 0 && u.Spent() <= most
}

// decode reads what it can of a line. A field of another type than expected is
// left empty, so that one change to a format does not hide the rest.
func decode[Event any](line []byte) (event Event) {
	_ = json.Unmarshal(line, &event)
	return event
}
