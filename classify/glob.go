package classify

import (
	"io/fs"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// glob adds the files that a word names, or the word itself if it names none.
func (e *evaluator) glob(fields []string, word []segment) []string {
	text := e.join(word)
	e.charge(len(text))
	if name, ok := strings.CutPrefix(text, "="); ok && e.process.dialect == zsh && word[0].kind == bare && name != "" && name[0] != '=' {
		return append(fields, action.Unknown+"/"+name) // zsh's =program
	}
	wild := slices.ContainsFunc(word, func(s segment) bool { return s.kind == bare && strings.ContainsAny(s.text, "*?[(") })
	if !wild || e.s.has(noGlob) || e.remote || len(text) > maxPath {
		return append(fields, text)
	}
	pat, dots := e.join(escaped(word)), e.s.has(dotGlob)
	if last := word[len(word)-1]; last.kind == bare {
		if rest, qualifiers, ok := cutQualifiers(pat); ok {
			pat, text, dots = rest, strings.TrimSuffix(text, pat[len(rest):]), strings.Contains(qualifiers, "D")
		}
	}
	if hasHole(text) || hasHole(e.path(text)) {
		e.loose = true
		return append(fields, text)
	}
	if strings.Contains(pat, "|") {
		pat = bareGroup().ReplaceAllString(pat, "$1@(")
	}
	g := globber{e: e, dots: dots}
	g.walk("", strings.Split(pat, "/"))
	switch {
	case e.files.listed > maxEntries:
		e.loose = true
		return append(append(fields, g.found...), text, text[:max(strings.IndexAny(text, "*?[("), 0)]+action.Unknown)
	case len(g.found) == 0 && (e.programs > 0 || !e.s.has(nullGlob)):
		return append(fields, text)
	}
	e.charge(len(g.found) * fieldCost)
	return append(fields, g.found...)
}

type globber struct {
	e     *evaluator
	dots  bool // wildcards match a leading dot
	found []string
}

// walk finds what matches the elements of a pattern beneath dir, which is ""
// or ends in a slash.
func (g *globber) walk(dir string, elements []string) {
	element, rest := elements[0], elements[1:]
	if !isPattern(element) {
		name := dir + unescape(element, `\*?[](`)
		if len(rest) > 0 {
			g.walk(name+"/", rest)
		} else if _, exists := g.e.Stat(g.e.path(name)); exists {
			g.found = append(g.found, name)
		}
		return
	}
	deep := element == "**" && (g.e.s.has(globStar) || g.e.process.dialect == zsh)
	if deep && len(rest) > 0 {
		g.walk(dir, rest)
	}
	entries, _ := g.e.ReadDir(g.e.path(dir))
	for _, entry := range entries {
		hidden := entry.Name[0] == '.' && !g.dots && !strings.HasPrefix(strings.TrimLeft(element, `\@(`), ".")
		if hidden || g.e.match(element, entry.Name, g.e.s.has(noCaseGlob)) == no {
			continue
		}
		if len(rest) == 0 {
			g.found = append(g.found, dir+entry.Name)
		}
		if deep && entry.Type.IsDir() {
			g.walk(dir+entry.Name+"/", elements)
		} else if !deep && len(rest) > 0 && entry.Type&(fs.ModeDir|fs.ModeSymlink) != 0 {
			g.walk(dir+entry.Name+"/", rest)
		}
	}
}

func isPattern(pat string) bool {
	for i := 0; i < len(pat); i++ {
		switch pat[i] {
		case '\\':
			i++
		case '*', '?', '(':
			return true
		case '[':
			if strings.Contains(pat[i:], "]") {
				return true
			}
		}
	}
	return false
}
