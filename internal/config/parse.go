package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"agentrelay/internal/lazy"
)

// MaxSize is the size of the largest config, in bytes.
const MaxSize = 1 << 20

// An Error is a fault in the config.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", File, e.Line, e.Cause) }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Cause: fmt.Sprintf(format, args...)}
}

// Read returns the text of the config in the tree at root, or nil if there is
// none. It reads no more than [Parse] needs to refuse an oversized file.
func Read(root string) ([]byte, error) {
	path := filepath.Join(root, File)
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if _, linkErr := os.Lstat(path); errors.Is(linkErr, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w; make it a readable file, or remove it", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; replace or remove it", path)
	}
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

// Check returns what is wrong with the config in the tree at root, if anything.
func Check(root string) error {
	text, err := Read(root)
	if err == nil {
		_, err = Parse(text)
	}
	return err
}

// Parse reads a config's text. Its errors are of type [*Error].
func Parse(text []byte) (*Config, error) {
	if len(text) > MaxSize {
		return nil, errorAt(1, "the file is larger than %d MiB; shorten it with patterns", MaxSize>>20)
	}
	c := Default()
	d := decoder{lines: map[string]int{}}
	if err := d.document(text, c); err != nil {
		return nil, err
	}
	anchor(c.Guards.ForbidPath)
	anchor(c.Guards.AllowPath)
	if err := cmp.Or(
		d.validators(c.Validators),
		d.agent(c.Agent),
		d.each("guards.forbid_path", c.Guards.ForbidPath, checkPattern),
		d.each("guards.allow_path", c.Guards.AllowPath, checkPattern),
		d.each("guards.writable", c.Guards.Writable, checkFolder),
		d.each("isolation.readable", c.Isolation.Readable, checkFolder),
		d.each("network.allow", c.Network.Allow, CheckHost),
		d.each("isolation.pass_env", c.Isolation.PassEnv, checkVariable),
	); err != nil {
		return nil, err
	}
	return c, nil
}

// validators checks the list and fills in its defaults.
func (d *decoder) validators(list []Validator) error {
	named := map[string]bool{}
	for i := range list {
		v, line := &list[i], d.lines[itemKey("validators", i)]
		if strings.TrimSpace(v.Run) == "" {
			return errorAt(line, "this validator runs nothing; add `run: COMMAND`")
		}
		v.Name = cmp.Or(v.Name, strings.TrimSpace(v.Run))
		if line, given := d.lines[itemKey("validators", i)+".timeout"]; given && v.Timeout == 0 {
			return errorAt(line, "a validator's timeout must be above zero; write it like 30m, or remove the key")
		}
		v.Timeout = cmp.Or(v.Timeout, DefaultTimeout)
		if named[v.Name] {
			return errorAt(line, "two validators are named %q; rename one", v.Name)
		}
		named[v.Name] = true
	}
	return nil
}

func (d *decoder) agent(command string) error {
	if err := new(Words).UnmarshalText([]byte(command)); err != nil {
		return errorAt(d.lines["agent"], "agent: %v", err)
	}
	return nil
}

func (d *decoder) each(key string, list []string, check func(string) error) error {
	for i, item := range list {
		if err := check(item); err != nil {
			return errorAt(d.lines[itemKey(key, i)], "%s: %v", key, err)
		}
	}
	return nil
}

var (
	dotted  = lazy.Regexp(`(^!?|/)\.\.?/`)
	windows = lazy.Regexp(`\\(\w|$)`)
)

// anchor spells "./name" as gitignore does.
func anchor(patterns []string) {
	for i, pattern := range patterns {
		if strings.HasPrefix(strings.TrimPrefix(pattern, "!"), "./") {
			patterns[i] = strings.Replace(pattern, "./", "/", 1)
		}
	}
}

// checkPattern rejects the ways to write a path that, as a pattern, match nothing.
func checkPattern(pattern string) error {
	if dotted().MatchString(pattern) {
		return fmt.Errorf("%q would match nothing; write it without dots, from the top of the project, ~/ or /", pattern)
	}
	return checkFolder(pattern)
}

func checkFolder(path string) error {
	switch {
	case windows().MatchString(path):
		return fmt.Errorf("%q has a backslash; separate folders with /", path)
	case strings.HasPrefix(path, "$HOME") || strings.HasPrefix(path, "${"):
		return fmt.Errorf("%q holds a variable, which is not expanded; write ~ for the home folder", path)
	}
	return nil
}

// CheckHost accepts the forms of an entry of network.allow.
func CheckHost(entry string) error {
	if _, err := netip.ParsePrefix(entry); err == nil {
		return nil
	}
	host := entry
	if name, port, err := net.SplitHostPort(entry); err == nil {
		if n, err := strconv.ParseUint(port, 10, 16); err == nil && n > 0 {
			host = name
		}
	}
	name := strings.TrimPrefix(host, "*.")
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-._", r)
	}
	if host == "*" || net.ParseIP(strings.Trim(host, "[]")) != nil || name != "" && name[0] != '.' && !strings.ContainsFunc(name, foreign) {
		return nil
	}
	return fmt.Errorf("%q is not a host; name a single host, like example.com, \"*.example.com\" or example.com:8443, with no scheme or path", entry)
}

func checkVariable(name string) error {
	if strings.ContainsAny(name, "=$ ,") {
		// The item is not quoted back: it may hold the secret itself.
		return errors.New("list only the variables' names, each as its own item, with no $ and no value")
	}
	return nil
}
