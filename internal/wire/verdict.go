package wire

import (
	"errors"
	"strings"
)

// An Entrance is a place where a command is stopped and asked about.
type Entrance string

// The entrances.
const (
	Shim      Entrance = "shim"
	GitHook   Entrance = "git-hook"
	AgentHook Entrance = "agent-hook"
	ExecWatch Entrance = "exec-watch"
)

// A Request asks for a verdict. Its strings are bytes, not necessarily UTF-8.
type Request struct {
	Entrance Entrance
	// Argv is the command. For a hook it is the hook's name and arguments.
	Argv []string
	// Words is the command that a shell's -c text stands for, when that text is a
	// plain word list.
	Words []string
	Dir   string
	Env   []string
	// Input is what a hook got on stdin. From the exec watch it is why the call
	// could not be read, if it could not.
	Input string
	// OwnersHook is the exec watch's word that the command runs inside one of the
	// owner's git hooks. The daemon can't see that process for itself.
	OwnersHook bool
}

// A Decision is the gist of a verdict.
type Decision string

// The decisions. Whoever gets one that it does not know must refuse.
const (
	Allow Decision = "allow"
	Deny  Decision = "deny"
	// Ask leaves it to the owner, on the terminal.
	Ask Decision = "ask"
)

// A Verdict answers a [Request].
type Verdict struct {
	Decision Decision
	// Message is for the caller's stderr, safe for a terminal.
	Message string
	// Output is whatever else the entrance needs, in its own terms.
	Output string
}

// ErrMalformed is the error for a body that does not decode.
var ErrMalformed = errors.New("malformed message")

const ownersHookMark = "h"

// Encode returns the body of the request's frame.
func (r *Request) Encode() []byte {
	n := 64 + len(r.Dir) + len(r.Input)
	for _, list := range [][]string{r.Argv, r.Words, r.Env} {
		for _, s := range list {
			n += 4 + len(s)
		}
	}
	buf := appendStrings(make([]byte, 0, n), string(r.Entrance), r.Dir, r.Input)
	for _, list := range [][]string{r.Argv, r.Words, r.Env} {
		buf = appendStrings(appendSize(buf, len(list)), list...)
	}
	if r.OwnersHook {
		buf = append(buf, ownersHookMark...)
	}
	return buf
}

// DecodeRequest is the inverse of [Request.Encode].
func DecodeRequest(body []byte) (*Request, error) {
	d := decoder{rest: string(body)}
	r := &Request{Entrance: Entrance(d.string()), Dir: d.string(), Input: d.string(), Argv: d.list(), Words: d.list(), Env: d.list()}
	d.rest, r.OwnersHook = strings.CutPrefix(d.rest, ownersHookMark)
	if len(r.Argv) == 0 {
		return nil, ErrMalformed
	}
	return r, d.end()
}

// Encode returns the body of the verdict's frame.
func (v Verdict) Encode() []byte { return appendStrings(nil, string(v.Decision), v.Message, v.Output) }

// DecodeVerdict is the inverse of [Verdict.Encode].
func DecodeVerdict(body []byte) (Verdict, error) {
	d := decoder{rest: string(body)}
	v := Verdict{Decision: Decision(d.string()), Message: d.string(), Output: d.string()}
	return v, d.end()
}

func appendStrings(buf []byte, list ...string) []byte {
	for _, s := range list {
		buf = append(appendSize(buf, len(s)), s...)
	}
	return buf
}

// A decoder reads sized strings. After a fault it returns zero values.
type decoder struct {
	rest   string
	broken bool
}

// count reads a number of items, each of which takes at least unit bytes.
func (d *decoder) count(unit int) int {
	if len(d.rest) < 4 || size(d.rest) > (len(d.rest)-4)/unit {
		d.rest, d.broken = "", true
		return 0
	}
	n := size(d.rest)
	d.rest = d.rest[4:]
	return n
}

func (d *decoder) string() string {
	n := d.count(1)
	s := d.rest[:n]
	d.rest = d.rest[n:]
	return s
}

func (d *decoder) list() []string {
	n := d.count(4)
	if n == 0 {
		return nil
	}
	list := make([]string, n)
	for i := range list {
		list[i] = d.string()
	}
	return list
}

func (d *decoder) end() error {
	if d.broken || d.rest != "" {
		return ErrMalformed
	}
	return nil
}
