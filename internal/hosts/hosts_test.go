package hosts

import (
	"strings"
	"testing"
)

func TestAllows(t *testing.T) {
	t.Parallel()
	list := New(strings.Fields("git.test Api.example.com *.cdn.test db.test:5432 [2001:db8::1]:80 10.0.0.0/8 localhost:3000")...)
	for _, c := range []struct {
		host string
		port int
		want bool
	}{
		{"git.test", 22, true}, {"npm.test", 443, false},
		{"api.example.com.", 0, true}, {"x.api.example.com", 443, false},
		{"a.b.cdn.test", 443, true}, {"cdn.test", 443, false}, {"xcdn.test", 443, false},
		{"db.test", 5432, true}, {"db.test", 22, false}, {"db.test", 0, false},
		{"2001:DB8:0::1", 80, true}, {"10.2.3.4", 1, true}, {"11.2.3.4", 1, false},
		{"::1", 3000, true}, {"127.0.0.1", 3001, false}, {"", 0, false},
	} {
		if got := list.Allows(c.host, c.port); got != c.want {
			t.Errorf("%s port %d: got %v", c.host, c.port, got)
		}
	}
	if list.With("new.test"); list.Allows("new.test", 1) {
		t.Error("With changed its receiver")
	}
}

func TestLoopback(t *testing.T) {
	t.Parallel()
	for host := range strings.FieldsSeq("localhost LOCALHOST. app.localhost 127.8.9.1 [::1] ::ffff:127.0.0.1 0.0.0.0 :: 127.1 0x7f.1 0177.0.0.1 2130706433") {
		if !Loopback(host) {
			t.Errorf("%s is loopback", host)
		}
	}
	for host := range strings.FieldsSeq("localhost.test notlocalhost 127.0.0.1.test 128.0.0.1 ::2 0b1111111.1 0o177.1 12_7.1 127.0.0.0.1 127.0.0.256") {
		if Loopback(host) {
			t.Errorf("%s is not loopback", host)
		}
	}
}

func FuzzEntry(f *testing.F) {
	f.Add("[::1]:80", "::1", 80)
	f.Fuzz(func(t *testing.T, entry, host string, port int) {
		if list := New(entry); list.Allows(host, 0) && !list.Allows(host, port) {
			t.Errorf("%q allows an unknown port of %q, but not %d", entry, host, port)
		}
	})
}
