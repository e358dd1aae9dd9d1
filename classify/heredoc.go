package classify

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A document is the body of a here-document, lifted out of its text.
//
// A shell finds the end of a body before it looks at what is in it, and so must
// we: the parser would read on through an open quote, and is slow over data.
type document struct {
	delimiter       string
	verbatim, strip bool // the delimiter is quoted; the operator is <<-
	body            string
}

// bodyMark stands for a lifted body. [encode] never leaves it in a text.
const bodyMark = string(rune(escapeBase + 'm'))

// liftDocuments returns encoded text with a mark in place of each body. It goes
// by looks, and [putBack] tells whether it was right.
func liftDocuments(text string) (outline string, documents []document) {
	var b strings.Builder
	for done, at := 0, 0; ; {
		operator := strings.Index(text[at:], "<<")
		if operator < 0 {
			return b.String() + text[done:], documents
		}
		before := text[at : at+operator]
		at += operator + len("<<")
		d, ok := readDelimiter(text[at:])
		if !ok {
			continue
		}
		_, body, _ := strings.Cut(text[at:], "\n")
		start := len(text) - len(body)
		end, next := d.end(body, strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "$("))
		if end < 0 {
			return b.String() + text[done:], documents
		}
		d.body = body[:end]
		documents = append(documents, d)
		b.WriteString(text[done:start] + bodyMark + "\n" + d.delimiter + "\n")
		done, at = start+next, start+next
	}
}

// readDelimiter reads the word after "<<", if it may be a delimiter.
func readDelimiter(text string) (d document, ok bool) {
	text, d.strip = strings.CutPrefix(text, "-")
	text = strings.TrimLeft(text, " \t")
	word := text[:max(strings.IndexAny(text, " \t\n;&|()<>"), 0)]
	d.delimiter = strings.Trim(word, `'"\`)
	d.verbatim = d.delimiter != word
	return d, d.delimiter != "" && !decimal(d.delimiter).known
}

// end returns the offsets in text of the line that ends the document, and of what
// follows the delimiter, or -1. In $(…), the parenthesis may be on that line.
func (d document) end(text string, substituted bool) (end, next int) {
	for next < len(text) {
		line, _, _ := strings.Cut(text[next:], "\n")
		for !d.verbatim && isEscaped(line, len(line)) && next+len(line) < len(text) {
			more, _, _ := strings.Cut(text[next+len(line)+1:], "\n")
			line = text[next : next+len(line)+1+len(more)]
		}
		end, next = next, min(next+len(line)+1, len(text))
		if d.strip {
			line = strings.TrimLeft(line, "\t")
		}
		if strings.ReplaceAll(line, "\\\n", "") == d.delimiter {
			return end, next
		}
		if substituted && strings.HasPrefix(line, d.delimiter) && strings.HasPrefix(line[len(d.delimiter):], ")") {
			return end, end + strings.Index(text[end:], d.delimiter) + len(d.delimiter)
		}
	}
	return -1, -1
}

// putBack gives each mark's redirection its body, as a single-quoted part. It
// reports whether the parser saw every document as [liftDocuments] did.
func putBack(documents []document, stmts []*syntax.Stmt) bool {
	var marked []*syntax.Redirect
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if r, ok := node.(*syntax.Redirect); ok && r.Hdoc != nil && r.Hdoc.Lit() == bodyMark+"\n" {
				marked = append(marked, r)
			}
			subst, ok := node.(*syntax.CmdSubst)
			return !ok || !subst.Backquotes // a backquote in the body would have ended it
		})
	}
	slices.SortFunc(marked, func(a, b *syntax.Redirect) int { return cmp.Compare(a.Hdoc.Pos().Offset(), b.Hdoc.Pos().Offset()) })
	return slices.EqualFunc(marked, documents, func(r *syntax.Redirect, d document) bool {
		r.Hdoc.Parts[0] = &syntax.SglQuoted{Value: d.body}
		return d.verbatim == isVerbatim(r) && d.strip == (r.Op == syntax.DashHdoc)
	})
}

// isVerbatim reports whether any of a here-document's delimiter is quoted.
func isVerbatim(r *syntax.Redirect) bool {
	return r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
}

// hereDocument returns what a here-document holds after expansion.
func (e *evaluator) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	parts, verbatim := r.Hdoc.Parts, isVerbatim(r)
	if lifted, ok := parts[0].(*syntax.SglQuoted); ok && !verbatim && strings.ContainsAny(lifted.Value, "$`\\") {
		parts = e.parseDocument(lifted.Value)
	} else if ok {
		parts = []syntax.WordPart{&syntax.Lit{Value: lifted.Value}}
	}
	var body []segment
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			body = e.expandPart(body, part, true)
			continue
		}
		text := decode(lit.Value)
		if r.Op == syntax.DashHdoc {
			text = stripTabs(text, i == 0)
		}
		if !verbatim {
			text = unescape(text, "$`\\")
		}
		body = append(body, segment{text, quoted})
	}
	return e.join(body)
}

// parseDocument parses a lifted body. One that does not parse is reported, and
// stands as it is.
func (e *evaluator) parseDocument(body string) []syntax.WordPart {
	stmts, f := e.parseInEitherDialect("<<" + bodyMark + "\n" + body + bodyMark)
	if f == nil && len(stmts) == 1 && stmts[0].Redirs[0].Hdoc != nil {
		return stmts[0].Redirs[0].Hdoc.Parts
	}
	if f != nil {
		e.unparsed(decode(body), "a here-document has a $( or a backquote that does not parse; quote its delimiter, as in <<'EOF'")
	}
	return []syntax.WordPart{&syntax.Lit{Value: body}}
}

// stripTabs removes the tabs at the start of each line of text.
func stripTabs(text string, startsLine bool) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if startsLine {
			line = strings.TrimLeft(line, "\t")
		}
		b.WriteString(line)
		startsLine = true
	}
	return b.String()
}
