package install

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"agentrelay/internal/realpath"
)

// adoptiveHome returns where a file that another installer wrote into our hooks
// folder belongs: where it would have gone without us, unless that folder may be
// tracked or shared.
func adoptiveHome(f folder, ownerDir string) string {
	if ownerDir == f.plainHooks() && isPrivate(ownerDir) {
		return ownerDir
	}
	return f.adopted()
}

// isPrivate reports whether a folder within the git folder is not a link elsewhere.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err != nil || info.IsDir()
}

// adopt moves another installer's file into the folder home.
func adopt(from, home string) step {
	name := filepath.Base(from)
	to := home + "/" + name
	return step{"move another installer's " + name + " to " + home, func() error {
		if err := os.MkdirAll(home, 0o755); err != nil {
			return err
		}
		text, _, _ := readSmall(from)
		if added, ok := cutHook(text); ok {
			return adoptLines(from, to, added)
		}
		return move(from, to)
	}}
}

// adoptLines takes over lines that were appended to our script at from.
func adoptLines(from, to, lines string) error {
	text, _, _ := readSmall(to)
	if text == "" {
		text = "#!/bin/sh\n"
	} else if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if err := writeFile(from, []byte(text+lines), 0o755); err != nil {
		return err
	}
	return move(from, to)
}

// move renames a hook. One that is in the way, and differs, is kept as NAME.old.
func move(from, to string) error {
	if realpath.Resolve(from) == realpath.Resolve(to) && isLink(from) {
		return os.Remove(from) // it would take the place of what it leads to
	}
	text, _, ok := readSmall(from)
	if old, _, oldOK := readSmall(to); realpath.Exists(to) && (!ok || !oldOK || old != text) {
		if err := os.Rename(to, unusedName(to+".old")); err != nil {
			return err
		}
	}
	target, err := os.Readlink(from)
	if err != nil {
		return os.Rename(from, to)
	}
	if err := os.Symlink(realpath.Abs(filepath.Dir(from), target), to); err != nil {
		return err
	}
	return os.Remove(from)
}

func unusedName(path string) string {
	name := path
	for n := 2; realpath.Exists(name); n++ {
		name = path + strconv.Itoa(n)
	}
	return name
}
