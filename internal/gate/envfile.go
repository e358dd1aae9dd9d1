package gate

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"agentrelay/internal/lazy"
)

const maxEnvFile = 1 << 20

// readEnvFile returns the NAME=VALUE pairs of a validator's env_file. A path in
// the workspace may not lead out of it: the agent could have planted the link.
func (g *Gate) readEnvFile(name string) ([]string, error) {
	if name == "" {
		return nil, nil
	}
	path := name
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		path = filepath.Join(g.Home, rest)
	} else if !filepath.IsAbs(name) {
		path = filepath.Join(g.Main, name)
	}
	open := os.OpenFile
	if rel, err := filepath.Rel(g.Main, path); err == nil && filepath.IsLocal(rel) {
		root, err := os.OpenRoot(g.Main)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		open, path = root.OpenFile, rel
	}
	text, err := readRegular(open, path, maxEnvFile)
	if err != nil {
		return nil, fmt.Errorf("env_file %s: %w", name, err)
	}
	pairs, err := parseEnv(string(text))
	if err != nil {
		return nil, fmt.Errorf("env_file %s: %w", name, err)
	}
	return pairs, nil
}

// readRegular reads a regular file of at most limit bytes. It never waits on a pipe.
func readRegular(open func(string, int, os.FileMode) (*os.File, error), path string, limit int64) ([]byte, error) {
	f, err := open(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("not a regular file of at most %d MiB", limit>>20)
	}
	return io.ReadAll(io.LimitReader(f, limit))
}

var (
	envBlank = lazy.Regexp(`\A[ \t]*(?:#[^\n]*)?(?:\n|\z)`)
	envPair  = lazy.Regexp(`\A[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=` +
		`(?:[ \t]*("(?:[^"\\\x00]|\\[^\x00])*"|'[^'\x00]*')[ \t]*(?:#[^\n]*)?|(?:[ \t]*([^"'\s\x00][^\n\x00]*?))??(?:[ \t]+#[^\n]*)?[ \t]*)(?:\n|\z)`)
	envEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\$`, `$`, `\\`, `\`)
)

// parseEnv reads dotenv text, and expands nothing. Its errors quote none of it.
func parseEnv(text string) ([]string, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var pairs []string
	for rest := text; rest != ""; {
		if blank := envBlank().FindString(rest); blank != "" {
			rest = rest[len(blank):]
			continue
		}
		m := envPair().FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("line %d is not NAME=VALUE", 1+strings.Count(text[:len(text)-len(rest)], "\n"))
		}
		value := m[3]
		if quoted := m[2]; quoted != "" {
			if value = quoted[1 : len(quoted)-1]; quoted[0] == '"' {
				value = envEscapes.Replace(value)
			}
		}
		pairs, rest = append(pairs, m[1]+"="+value), rest[len(m[0]):]
	}
	return pairs, nil
}
