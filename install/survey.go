package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/exact"
	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

const surveyVersion = 1

// A survey is what git's config says about hooks. It is cached until one of the
// files that it came from changes.
type survey struct {
	Version   int    `json:"version"`
	CommonDir string `json:"common_dir"`
	// Files holds the signature of each file that git read, or would if it were there.
	Files map[string]string `json:"files"`
	// Paths holds the owner's core.hooksPath for the main tree, then each other
	// value that some tree or branch has. Empty means git's default.
	Paths []string `json:"paths"`
	// Varies is set if the value may depend on the tree or the branch.
	Varies bool `json:"varies"`
	// Displaced lists the config files that must end with our include and don't.
	Displaced []string `json:"displaced"`

	cached bool
}

// Place returns where the git folder at commonDir was when AgentRelay last saw to
// it, or "" if that is not known.
func Place(commonDir string) string {
	var s survey
	text, _, _ := readSmall(folderIn(commonDir).survey())
	_ = exact.Unmarshal([]byte(text), &s) // a damaged one knows of no place
	return s.CommonDir
}

// loadSurvey returns the cached survey if it still holds, and asks git otherwise.
func loadSurvey(ctx context.Context, r *trust.Record) (*survey, error) {
	s := &survey{cached: true}
	text, _, _ := readSmall(folderIn(r.CommonDir).survey())
	if exact.Unmarshal([]byte(text), s) == nil && s.holds(r.CommonDir) {
		return s, nil
	}
	s = &survey{Version: surveyVersion, CommonDir: r.CommonDir, Files: map[string]string{}}
	for _, file := range standardConfigs(r) {
		s.watch(file)
	}
	trees := []workspace.Tree{{Root: r.Main, GitDir: r.CommonDir}}
	for _, tree := range workspace.Linked(r.CommonDir) {
		if realpath.Exists(worktreeConfig(tree.GitDir)) {
			trees = append(trees, tree)
		}
	}
	for _, tree := range trees {
		// Reading config needs no worktree, and a linked one may be gone.
		runner := repo.Repo{Git: r.Git, Env: r.Env, Root: r.CommonDir, GitDir: tree.GitDir, CommonDir: r.CommonDir}
		listing, err := runner.Output(ctx, "config", "--list", "--null", "--show-scope", "--show-origin")
		if err != nil {
			return nil, fmt.Errorf("%w; mend git's config, then try again", err)
		}
		s.read(r, tree.GitDir, strings.Split(string(listing), "\x00"))
	}
	return s, nil
}

func (s *survey) holds(commonDir string) bool {
	if s.Version != surveyVersion || s.CommonDir != commonDir || len(s.Paths) == 0 {
		return false
	}
	for file, was := range s.Files {
		if signature(file) != was {
			return false
		}
	}
	return !slices.ContainsFunc(worktreeConfigs(commonDir), func(file string) bool { return s.Files[file] == "" })
}

func (s *survey) watch(file string) {
	if _, ok := s.Files[file]; !ok {
		s.Files[file] = signature(file)
	}
}

// read takes in one tree's settings: a scope, an origin and an entry for each.
func (s *survey) read(r *trust.Record, gitDir string, fields []string) {
	f := folderIn(r.CommonDir)
	path, oursWins, last := "", false, r.CommonDir+"/config"
	for ; len(fields) >= 3; fields = fields[3:] {
		scope, origin := fields[0], filepath.Clean(strings.TrimPrefix(fields[1], "file:"))
		key, value, _ := strings.Cut(fields[2], "\n")
		if filepath.IsAbs(origin) {
			s.watch(origin)
		}
		switch {
		case key == "core.hookspath":
			oursWins = origin == f.config() || origin == f.pinned()
			// Neither a copy of our value nor another repository's include is the owner's choice.
			if !isOurConfig(origin) && value != f.pinnedHooks() && realpath.Abs(r.Main, value) != f.hooks() {
				path = cmp.Or(expandHome(value, r.Home), "/dev/null")
			}
			if scope == "worktree" {
				s.Varies, last = true, worktreeConfig(gitDir)
			}
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			s.watch(realpath.Abs(filepath.Dir(origin), expandHome(value, r.Home)))
			s.Varies = s.Varies || strings.HasPrefix(key, "includeif.onbranch:")
		}
	}
	if !slices.Contains(s.Paths, path) {
		s.Paths = append(s.Paths, path)
	}
	if !oursWins && !slices.Contains(s.Displaced, last) {
		s.Displaced = append(s.Displaced, last)
	}
}

func isOurConfig(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, ".pinned"), "/agentrelay/config") || strings.HasSuffix(file, "/agentrelay/hooks/pre-push.old")
}

func (s *survey) save() error {
	data, err := exact.Marshal(s)
	if err != nil {
		return err
	}
	return writeFile(folderIn(s.CommonDir).survey(), data, 0o644)
}

// holdsFor returns the git folder whose every tree and branch has the first of
// Paths, or "" if there is none.
func (s *survey) holdsFor() string {
	if s.Varies {
		return ""
	}
	return s.CommonDir
}

// watched lists the files whose change could move the owner's hooks.
func (s *survey) watched() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Files)), isOurConfig)
}

// ownerDirs lists the folders of the owner's hooks, the main tree's first.
func (s *survey) ownerDirs(main string) []string {
	var dirs []string
	for _, path := range s.Paths {
		dirs = append(dirs, realpath.Abs(main, cmp.Or(path, folderIn(s.CommonDir).plainHooks())))
		if path != "" && !filepath.IsAbs(path) {
			for _, tree := range workspace.Linked(s.CommonDir) {
				dirs = append(dirs, realpath.Abs(tree.Root, path))
			}
		}
	}
	return dirs
}

// standardConfigs lists the files that git reads without being told to.
func standardConfigs(r *trust.Record) []string {
	f := folderIn(r.CommonDir)
	files := []string{
		r.CommonDir + "/config", f.config(), f.pinned(),
		cmp.Or(r.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(r.Getenv("GIT_CONFIG_GLOBAL"), r.Home+"/.gitconfig"),
		cmp.Or(r.Getenv("XDG_CONFIG_HOME"), r.Home+"/.config") + "/git/config",
	}
	return append(files, worktreeConfigs(r.CommonDir)...)
}

func worktreeConfig(gitDir string) string { return gitDir + "/config.worktree" }

// worktreeConfigs lists the config files that single trees have.
func worktreeConfigs(commonDir string) []string {
	files := []string{worktreeConfig(commonDir)}
	for _, name := range names(commonDir + "/worktrees") {
		files = append(files, worktreeConfig(commonDir+"/worktrees/"+name))
	}
	return slices.DeleteFunc(files, func(file string) bool { return !realpath.Exists(file) })
}

func expandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return home + "/" + rest
	}
	return path
}
