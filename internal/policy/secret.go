package policy

import (
	"os"
	"path"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/forbid"
)

// secretAt returns the secret that t is, under either of its names. In scratch
// only the credential stores and the owner's own patterns count.
func (p *Policy) secretAt(t target) (file string, m forbid.Match, ok bool) {
	for _, file := range [...]string{t.path, t.link} {
		if m, ok := p.secrets.Find(file); ok && (m.Store || !m.BuiltIn || p.placeOf(file) != inScratch) {
			return file, m, true
		}
		if t.link == t.path {
			break
		}
	}
	return "", forbid.Match{}, false
}

// read applies secret-path. Searching or copying a folder that merely holds a
// dotenv file is everyday work; taking in a credential store is not.
func (c *check) read(a *action.Action) {
	if c.outranked(config.SecretPath) {
		return
	}
	t := c.locate(a.Path, a.NoFollow)
	file, m, ok := c.secretAt(t)
	if !ok && a.Recursive && !a.Guessed && path.IsAbs(t.path) && !c.names.Within(t.path, c.tree) {
		file = c.secrets.StoreBeneath(t.path)
		ok = file != ""
	}
	if !ok || a.Guessed && !isFile(file) || m.BuiltIn && !m.Store && c.committed(t.path) {
		return
	}
	c.refuse(c.secretRefusal(subject(a)+" reads", file))
}

func isFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.IsDir()
}

// committed reports whether HEAD has the file. The index would not do, since
// anyone can add to it.
func (c *check) committed(file string) bool {
	r := c.repositoryAt(path.Dir(file))
	rel, ok := c.names.Rel(file, r.root)
	if !ok || !action.Known(file) || r.gitDir == "" {
		return false
	}
	_, err := c.runner(r).ask("cat-file", "-e", "HEAD:"+rel)
	return err == nil
}

func (c *check) writeSecret(a *action.Action, t target) bool {
	file, m, ok := c.secretAt(t)
	if !ok || a.Guessed && !isFile(file) {
		return false
	}
	// Removing a whole store is first of all damage outside the workspace.
	if m.Store && a.Recursive && c.leavesWorkspace(a, t.path) {
		return true
	}
	// A folder of a secret's name, such as a virtual environment, is no secret.
	if m.BuiltIn && !m.Store && a.Kind == action.Write && makesFolder(a) {
		return false
	}
	return c.refuse(c.secretRefusal(subject(a)+" "+verb(a), file))
}

func makesFolder(a *action.Action) bool {
	for _, word := range a.Argv {
		if name := path.Base(word); name == "mkdir" || name == "venv" || name == "virtualenv" {
			return true
		}
	}
	return false
}

// secretBeneath refuses to delete a folder with a secret in it, which no
// snapshot would hold.
func (c *check) secretBeneath(dir string) bool {
	if c.placeOf(dir) != inTree {
		return false
	}
	file := c.findSecret(dir)
	return file != "" && c.refuse(c.secretRefusal("removing "+c.show(dir)+" also removes", file))
}

func (c *check) secretRefusal(does, file string) refusal {
	r := refusal{
		rule: config.SecretPath, reason: does + " " + c.show(file) + ", which is secret",
		instead: "Use a template such as .env.example, or ask the owner for what you need.",
	}
	if pattern := c.show(file); action.Known(pattern) {
		if strings.Contains(pattern, "/") || !c.names.Within(file, c.tree) {
			r.fix = guardsLine("allow_path", escapeGlob(pattern))
		} else {
			r.fix = guardsLine("allow_path", "/"+escapeGlob(pattern))
		}
	}
	return r
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
