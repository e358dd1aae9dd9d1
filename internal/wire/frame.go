// Package wire is the protocol on the daemon's sockets, and a client for it that
// is small enough for the shim.
//
// A connection opens with a greeting: the protocol's name and version, then the
// door's token. The daemon reads nothing further until the token matches. Then
// come frames, each a kind byte, a little-endian uint32 length and a body. The
// client sends one request at a time, and reads frames until a final one.
package wire

import (
	"errors"
	"io"
)

const (
	// Protocol starts the greeting. Its last byte is the version.
	Protocol = "agentrelay\x00\x01"
	// TokenSize is the length of a token.
	TokenSize = 32
	// MaxBody is the size of the largest frame body, in bytes.
	MaxBody = 32 << 20

	headerSize = 5
)

// ErrTooLarge is the error for a body past [MaxBody].
var ErrTooLarge = errors.New("the request is larger than 32 MiB; put the data in a file and name that file")

// Kind says what a frame holds.
type Kind byte

// The kinds of frame.
const (
	KindRequest  Kind = 'q' // a [Request]
	KindVerdict  Kind = 'v' // a [Verdict]; final
	KindCall     Kind = 'c' // a method's name, a newline, and its JSON argument
	KindTunnel   Kind = 't' // names a way out of a sandbox; the connection is then that way's own
	KindProgress Kind = 'p' // JSON for the caller, ahead of the result
	KindResult   Kind = 'r' // a method's JSON result; final
	KindWorking  Kind = 'w' // empty: the daemon is alive and needs more time
	KindError    Kind = 'e' // why the request failed, as text; final
	KindRetry    Kind = 'a' // the daemon is leaving and did nothing: ask its successor; final
)

// AppendFrame appends a frame to buf.
func AppendFrame(buf []byte, kind Kind, body []byte) []byte {
	return append(appendSize(append(buf, byte(kind)), len(body)), body...)
}

// ReadFrame reads one frame. It refuses an oversized body without reading it.
func ReadFrame(r io.Reader) (Kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	n := size(string(header[1:]))
	if n > MaxBody {
		return 0, nil, ErrTooLarge
	}
	// Memory follows what arrives, not what the header promises.
	body := make([]byte, min(n, 64<<10))
	_, err := io.ReadFull(r, body)
	for have := len(body); err == nil && have < n; have = len(body) {
		body = append(body, make([]byte, min(n-have, 3*have))...)
		_, err = io.ReadFull(r, body[have:])
	}
	return Kind(header[0]), body, err
}

// These two spare the shim encoding/binary, which links reflect.

func appendSize(buf []byte, n int) []byte {
	return append(buf, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

func size(s string) int { return int(s[0]) | int(s[1])<<8 | int(s[2])<<16 | int(s[3])<<24 }
