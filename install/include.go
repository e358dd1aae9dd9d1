package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/lazy"
	"agentrelay/internal/trust"
)

// includeHeader opens our include. Its condition always holds. A plain [include]
// would share its key with the owner's `git config include.path`.
const includeHeader = `[includeIf "gitdir:/"]`

// includeLine matches our setting, with the header before it if that is still there.
var includeLine = lazy.Regexp(`(?m)^(` + regexp.QuoteMeta(includeHeader) + `\r?\n)?[ \t]*path = "?(?:.*/)?agentrelay/config"? # AgentRelay's git hooks(?:\r?\n|\z)`)

// The texts of [folder.config] and [folder.pinned].
const (
	configText = `[core]
	hooksPath = %s
[includeIf %s]
	path = config.pinned
[includeIf %s/"]
	path = config.pinned
`
	pinnedText = `# Written by AgentRelay, whose hooks run yours. "agentrelay uninstall" removes it.
# To set up pre-commit beside it: GIT_CONFIG=/dev/null pre-commit install
[core]
	hooksPath = %s
[include]
	path = hooks/pre-push.old
`
)

// planInclude makes git use our hooks folder, whatever core.hooksPath the owner
// has. Their setting stays as it is, and installers that change it change only it.
func planInclude(ctx context.Context, r *trust.Record) ([]step, error) {
	f := folderIn(r.CommonDir)
	// Git skips hooks in silence when their folder is missing. So a repository that
	// was moved or copied, where the pinned path is wrong, gets a relative one.
	place := quoteConfig("gitdir:" + globSpecial().ReplaceAllString(r.CommonDir, `\$0`))
	config := fmt.Sprintf(configText, quoteConfig(f.relativeHooks(r.Main)), place, strings.TrimSuffix(place, `"`))
	const what = "point git to AgentRelay's hooks"
	steps := slices.Concat(
		wantFile(what, f.pinned(), fmt.Sprintf(pinnedText, quoteConfig(f.pinnedHooks())), 0o644),
		wantFile(what, f.config(), config, 0o644))
	s, err := loadSurvey(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, file := range s.Displaced {
		// Git copies a tree's config to new trees, at another depth.
		target := quoteConfig(f.config())
		if file == r.CommonDir+"/config" {
			target = "agentrelay/config"
		}
		steps = append(steps, step{what, func() error {
			return editConfig(file, func(text string) string { return withInclude(text, target) })
		}})
	}
	return steps, nil
}

// TrustOwnSettings records the git settings that the first [Ensure] added, so that
// `agentrelay trust` does not show them as someone else's. It accepts every setting
// that is there now, so call it only on a record that was just captured.
func TrustOwnSettings(ctx context.Context, r *trust.Record) error {
	if err := r.AcceptGitPrograms(ctx); err != nil {
		return err
	}
	return r.Save()
}

var globSpecial = lazy.Regexp(`[\\*?\[]`)

func quoteConfig(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

// withInclude returns a config's text with our include at its end, and only there.
// A text that lacked a final newline still does, so that removal is exact.
func withInclude(text, target string) string {
	block := includeHeader + "\n\tpath = " + target + " # AgentRelay's git hooks"
	if text = withoutInclude(text); text == "" || strings.HasSuffix(text, "\n") {
		return text + block + "\n"
	}
	return text + "\n" + block
}

// withoutInclude undoes [withInclude], and keeps whatever else has changed since.
func withoutInclude(text string) string {
	for _, match := range slices.Backward(includeLine().FindAllStringSubmatchIndex(text, -1)) {
		before, ours, after := text[:match[0]], text[match[0]:match[1]], text[match[1]:]
		if hasHeader := match[2] >= 0; hasHeader && continuesSection(after) {
			before += includeHeader + "\n"
		} else if !strings.HasSuffix(ours, "\n") {
			before = strings.TrimSuffix(before, "\n")
		}
		text = before + after
	}
	return text
}

// continuesSection reports whether text has a setting before its first header.
func continuesSection(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' {
			return line[0] != '['
		}
	}
	return false
}

// editConfig rewrites one of git's config files under git's own lock.
func editConfig(file string, edit func(string) string) (err error) {
	if file, err = filepath.EvalSymlinks(file); err != nil {
		return err
	}
	lock, err := lockConfig(file)
	if err != nil {
		return err
	}
	committed := false
	defer func() {
		if lock.Close(); !committed {
			os.Remove(lock.Name())
		}
	}()
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	text := edit(string(old))
	if text == string(old) {
		return nil
	}
	_, err = lock.WriteString(text)
	if err = errors.Join(err, lock.Chmod(info.Mode().Perm()), lock.Sync()); err == nil {
		err = os.Rename(lock.Name(), file)
	}
	committed = err == nil
	return err
}

func lockConfig(file string) (*os.File, error) {
	const patience = 3 * time.Second
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		lock, err := os.OpenFile(file+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return lock, err
		}
		if time.Since(start) > patience {
			return nil, fmt.Errorf("%s.lock is in the way; if no git command is running, remove it", file)
		}
	}
}
