package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/realpath"
)

// Git is read as git reads itself. Its global options become variables, and
// "git NAME" runs the row "git-NAME", which is also the dashed helper's. So an
// alias, a helper and a command that git starts all see the same settings.
func init() {
	register([]Tool{
		{Names: "git", Style: Raw, Run: func(c Call, a *Args) string { return runGit(c, a.Operands, nil) }},
		{Names: dashed(`check-attr check-ignore check-mailmap check-ref-format cherry column count-objects describe
			for-each-ref fsck fsck-objects help merge-base merge-tree name-rev patch-id rev-list shortlog show-branch
			show-index show-ref stripspace var verify-commit verify-pack verify-tag version get-tar-commit-id
			fmt-merge-msg interpret-trailers pack-redundant request-pull commit-tree write-tree mktag mktree
			last-modified repo pack-objects upload-pack upload-archive`), Style: Raw},
		{Names: dashed(`commit-graph fast-import index-pack multi-pack-index pack-refs prune-packed
			refs repack replace replay rerere sparse-checkout unpack-objects update-server-info mergetool backfill`),
			Options: "h:help", Run: gitChanges},
	})
}

// dashed turns subcommands into the names of their rows.
func dashed(subcommands string) string {
	return "git-" + strings.Join(strings.Fields(subcommands), " git-")
}

var gitGlobals = Options(`C= c= config-env= git-dir= work-tree= namespace= super-prefix= attr-source= exec-path=?
	list-cmds=? h:help v:help`, InOrder|Exact)

// runGit runs the words after "git". aliases holds those being expanded.
func runGit(c Call, words, aliases []string) string {
	a := gitGlobals(words)
	if dir, ok := a.Lookup("exec-path"); ok && dir == "" {
		return "/usr/lib/git-core\n"
	}
	if a.Help || len(a.Operands) == 0 {
		return action.Unknown
	}
	if c = applyGitGlobals(c, a); len(c.Dir) > realpath.MaxLen {
		c.Dir = action.Unknown
	}
	name, args := a.Operands[0], a.From(1)
	if row := table()["git-"+name]; row != nil {
		if i := slices.Index(args, "--end-of-options"); i >= 0 {
			args = slices.Delete(slices.Clone(args), i, i+1)
		}
		return row.run(c, args)
	}
	alias, ok := c.gitSetting("alias." + name)
	if !ok {
		alias, ok = c.gitSetting("alias." + name + ".command")
	}
	switch {
	case slices.Contains(aliases, name) || len(args) > 0 && args[0] == "--help":
		return action.Unknown // git reports the loop, or shows the alias
	case !ok:
		c.Argv = append([]string{"git-" + name}, args...)
		return runUnknown(c)
	case strings.HasPrefix(alias, "!"):
		c.Dir = c.gitRoot()
		return c.gitShell(alias[1:], args...)
	}
	return runGit(c, append(splitGitWords(alias), args...), append(aliases, name))
}

func applyGitGlobals(c Call, a *Args) Call {
	var given []gitOverride
	for _, o := range a.Opts {
		switch o.Name {
		case "C":
			c.Dir = c.Path(o.Value)
		case "git-dir":
			c = c.withGitVariable("GIT_DIR", o.Value)
		case "work-tree":
			c = c.withGitVariable("GIT_WORK_TREE", o.Value)
		case "c":
			given = append(given, parseGitOverride(o.Value))
		case "config-env":
			override := parseGitOverride(o.Value)
			override.Value = c.Getenv(override.Value)
			given = append(given, override)
		}
	}
	if len(given) == 0 {
		return c
	}
	c.runGitOverrides(given)
	return c.withGitOverrides(given)
}

func (c Call) withGitVariable(name, value string) Call {
	c.Env = editedEnv{c.Env, map[string]*string{name: &value}}
	return c
}

// gitGetenv returns a variable's value, or "" if nothing at all is known of it.
// The shim judges git again with the real one.
func (c Call) gitGetenv(name string) string {
	if value := c.Getenv(name); value != action.Unknown {
		return value
	}
	return ""
}

// gitShell evaluates a command as git starts one: by the shell, with arguments.
func (c Call) gitShell(text string, args ...string) string {
	if len(args) == 0 {
		return c.Host.Shell(c, text)
	}
	return c.Start(append([]string{"sh", "-c", text + ` "$@"`, "sh"}, args...))
}

// gitRoot returns the root of the worktree, or the working directory if that
// can't be found.
func (c Call) gitRoot() string {
	if tree := c.gitGetenv("GIT_WORK_TREE"); tree != "" {
		return c.Path(tree)
	}
	if c.Remote || !action.Known(c.Dir) {
		return c.Dir
	}
	for dir := path.Clean(c.Dir); len(dir) > 1; dir = path.Dir(dir) {
		if _, ok := c.Host.Stat(dir + "/.git"); ok {
			return dir
		}
	}
	return c.Dir
}

// onRepository records an action on the call's repository. Of what git does in
// a container or on another machine, only a push concerns us.
func (c Call) onRepository(a action.Action, g action.Git) {
	g.Dir = c.Dir
	if dir := c.gitGetenv("GIT_DIR"); dir != "" {
		g.GitDir = c.Path(dir)
	}
	if tree := c.gitGetenv("GIT_WORK_TREE"); tree != "" {
		g.WorkTree = c.Path(tree)
	}
	if c.Remote {
		if a.Kind != action.Push {
			return
		}
		g.Dir, g.GitDir, g.WorkTree = action.Unknown, "", ""
	}
	a.Git = &g
	c.Do(a)
}

// changeRepository reports a change to the index, the refs or the files.
func (c Call) changeRepository(g action.Git) {
	c.onRepository(action.Action{Kind: action.Write, Path: c.Dir, Keeps: true, Detail: cmp.Or(string(g.Op), "repository")}, g)
}

// gitChanges is the Run of a subcommand that changes the repository and loses nothing.
func gitChanges(c Call, a *Args) string {
	if !a.Dry {
		c.changeRepository(action.Git{})
	}
	return action.Unknown
}

// gitFlag reports whether a flag is on, where --no-NAME turns it off again.
func gitFlag(a *Args, name string) bool {
	first := a.canonical(name)
	for _, o := range slices.Backward(a.Opts) {
		if o.Name == first {
			return true
		}
		if negated, ok := strings.CutPrefix(o.Name, "no-"); ok && negated == name {
			return false
		}
	}
	return false
}

// splitGitWords splits an alias as git does: at spaces, with quotes and
// backslashes, and no other shell syntax.
func splitGitWords(text string) []string {
	var (
		words  []string
		word   []byte
		quote  byte
		inWord bool
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r'):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
