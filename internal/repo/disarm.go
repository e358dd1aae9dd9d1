package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentrelay/internal/gitconfig"
)

// fixed holds the settings that every command gets. Even the owner's own hooks
// stay off: they run linters and tests, which is the agent's code.
var fixed = Config{
	{"core.hookspath", os.DevNull},
	{"core.fsmonitor", "false"},
	{"commit.gpgsign", "false"},
	{"tag.gpgsign", "false"},
	{"log.showsignature", "false"},
	{"merge.verifysignatures", "false"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"submodule.recurse", "false"},
	{"status.submodulesummary", "false"},
	{"diff.submodule", "short"},
	{"protocol.allow", "never"},
	// LFS has a transport of its own. Without it, a file that was never fetched stays a pointer.
	{"lfs.url", "file://" + os.DevNull},
	{"lfs.skipdownloaderrors", "true"},
}

// safeFlags keeps a subcommand out of nested repositories and away from diff
// programs. No setting can do the first: .gitmodules overrides it.
var safeFlags = map[string][]string{
	"status":     {"--ignore-submodules=dirty"},
	"diff":       {"--ignore-submodules=dirty", "--no-ext-diff", "--no-textconv"},
	"diff-files": {"--ignore-submodules=dirty"},
	"diff-index": {"--ignore-submodules=dirty"},
	"log":        {"--no-ext-diff", "--no-textconv"},
	"show":       {"--no-ext-diff", "--no-textconv"},
}

// staysOutside lists the other subcommands that start no git in a nested
// repository. For any that is in neither table, those are searched for programs.
var staysOutside = []string{
	"branch", "cat-file", "check-attr", "check-ignore", "checkout-index", "clean", "commit-tree", "diff-tree",
	"for-each-ref", "hash-object", "ls-files", "ls-tree", "merge-base", "merge-file", "merge-tree", "mktree",
	"pack-objects", "read-tree", "reflog", "remote", "reset", "rev-list", "rev-parse", "show-ref",
	"symbolic-ref", "update-index", "update-ref", "var", "version", "write-tree",
}

// entersNested reports whether a command may start git in a nested repository.
func entersNested(args []string) bool {
	name, at := subcommand(args)
	if safeFlags[name] == nil {
		return !slices.Contains(staysOutside, name)
	}
	// The caller's flag comes after ours, and wins.
	return slices.Contains(args[at:], "--ignore-submodules=none") || slices.Contains(args[at:], "--ignore-submodules=untracked")
}

// overrides returns the settings that leave a command only trusted programs.
func (r *Repo) overrides(ctx context.Context, args []string) (Config, error) {
	if err := r.checkCommonDir(); err != nil {
		return nil, err
	}
	config, err := r.Config(ctx)
	if err != nil {
		return nil, err
	}
	untrusted := r.untrusted(config)
	if entersNested(args) {
		nested, err := r.nestedOverrides(ctx, maxNesting)
		if err != nil {
			return nil, err
		}
		untrusted = append(untrusted, nested...)
	}
	return slices.Concat(untrusted, r.confinedDrivers(), fixed), nil
}

// untrusted gives each program that the owner did not accept the value that
// they did accept for its key, or none.
func (r *Repo) untrusted(config Config) (overrides Config) {
	for _, s := range config {
		accepted := Config(r.Trusted).Get(s.Key) // switching a filter off is a change too
		if isInclude(s.Key) || accepted == "" && !gitconfig.RunsProgram(s.Key, s.Value) || slices.Contains(r.Trusted, s) {
			continue
		}
		switch section, _, _ := gitconfig.Split(s.Key); section {
		case "protocol", "remote", "url", "submodule": // dead without a transport
		case "credential": // helpers add up, and an empty one clears the list
			overrides = append(overrides, Setting{s.Key, ""})
		default:
			overrides = append(overrides, Setting{s.Key, accepted})
		}
	}
	return overrides
}

const maxNesting = 16

// nestedOverrides returns the overrides for every repository that the index
// links to. Git hands them down to the git that it starts there.
func (r *Repo) nestedOverrides(ctx context.Context, depth int) (overrides Config, err error) {
	if depth == 0 {
		return nil, fmt.Errorf("%s: repositories are nested more than %d deep", r.Root, maxNesting)
	}
	out, err := r.start(ctx, Command{Args: []string{"ls-files", "--stage", "-z"}, Env: configEnv(fixed)})
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if !strings.HasPrefix(entry, "160000 ") {
			continue
		}
		_, path, _ := strings.Cut(entry, "\t")
		nested, ok := r.Nested(path)
		if !ok {
			continue
		}
		config, err := nested.Config(ctx)
		if err != nil {
			return nil, err
		}
		deeper, err := nested.nestedOverrides(ctx, depth-1)
		if err != nil {
			return nil, err
		}
		overrides = slices.Concat(overrides, r.untrusted(config), deeper)
	}
	return overrides, nil
}

// Nested returns the repository whose worktree is the folder at path, relative
// to the root. It trusts no more than r does.
func (r *Repo) Nested(path string) (*Repo, bool) {
	nested := *r
	nested.Root = filepath.Join(r.Root, path)
	nested.GitDir = filepath.Join(nested.Root, ".git")
	if target, ok := strings.CutPrefix(text(nested.GitDir), "gitdir: "); ok {
		nested.GitDir = r.expand(nested.Root, strings.TrimRight(target, "\r\n"))
	}
	nested.CommonDir = nested.commonDirOnDisk()
	return &nested, text(nested.GitDir+"/HEAD") != ""
}

func (r *Repo) commonDirOnDisk() string {
	if target := strings.TrimRight(text(r.GitDir+"/commondir"), "\r\n"); target != "" {
		return r.expand(r.GitDir, target)
	}
	return r.GitDir
}

// checkCommonDir refuses a commondir file that leads away from the pinned
// folder. Git follows it for refs, whatever GIT_COMMON_DIR says.
func (r *Repo) checkCommonDir() error {
	onDisk := r.commonDirOnDisk()
	if r.CommonDir == "" || onDisk == r.GitDir {
		return nil
	}
	found, err1 := os.Stat(onDisk)
	pinned, err2 := os.Stat(r.CommonDir)
	if err1 != nil || err2 != nil || !os.SameFile(found, pinned) {
		return fmt.Errorf("%s/commondir leads away from the trusted repository %s; repair or delete that file", r.GitDir, r.CommonDir)
	}
	return nil
}

func configEnv(config Config) []string {
	env := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(len(config))}
	for i, s := range config {
		n := strconv.Itoa(i)
		env = append(env, "GIT_CONFIG_KEY_"+n+"="+s.Key, "GIT_CONFIG_VALUE_"+n+"="+s.Value)
	}
	return env
}

// explainFilter adds the cause to git's failure over a required filter that was
// switched off. Going on without it could commit what it would have encrypted.
func (r *Repo) explainFilter(err error, overrides Config) error {
	failed, ok := errors.AsType[*Error](err)
	if !ok || !strings.Contains(failed.Stderr, "filter") {
		return err
	}
	confined := r.confinedDrivers()
	for _, s := range overrides {
		if section, name, _ := gitconfig.Split(s.Key); section == "filter" && !slices.Contains(confined, s) && strings.Contains(failed.Stderr, name) {
			return fmt.Errorf("%w (%s is not trusted, so it did not run; if it is yours, run `agentrelay trust`)", err, s.Key)
		}
	}
	return err
}
