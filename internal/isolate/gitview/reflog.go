package gitview

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/isolate/settings"
)

// quotesURLs reports whether a file may hold a URL as the owner typed it. "git pull"
// writes its whole command line to the reflog.
func quotesURLs(name string) bool { return strings.HasPrefix(name, "logs/") || name == "FETCH_HEAD" }

func withoutPasswords(text []byte) []byte { return []byte(settings.URLsWithoutUser(string(text))) }

// withPasswords returns the private text of a file, with each line that came from
// the owner's as it is there.
func withPasswords(private, owners []byte) []byte {
	originals := map[string][]byte{}
	for line := range bytes.Lines(owners) {
		if shown := withoutPasswords(line); len(shown) != len(line) {
			originals[string(shown)] = line
		}
	}
	var text []byte
	for line := range bytes.Lines(private) {
		if original, ok := originals[string(line)]; ok {
			line = original
		}
		text = append(text, line...)
	}
	return text
}

// holdsPasswords reports whether any reflog beneath dir quotes a password.
func holdsPasswords(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path) // what we can't read, the sandbox can't either
			if found = len(withoutPasswords(text)) != len(text); found {
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}
