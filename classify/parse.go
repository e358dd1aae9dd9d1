package classify

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// evaluate runs shell text in the current shell.
func (e *evaluator) evaluate(text string) outcome {
	e.enter()
	defer e.leave()
	stmts, fault := e.parse(text)
	if hasHole(text) && fault != nil || isEmpty(text) == maybe {
		e.setOption(unseenCode, true)
	}
	start := worlds{e.s}
	o := e.list(stmts, start)
	if fault == nil {
		return o
	}
	e.unparsed(text, "the shell text does not parse: "+fault.Error())
	// Text that is not refused for a fault must not hide commands behind one.
	for e.lenient && !e.script && fault != nil {
		start = e.union(e.all(o), start)
		stmts, fault = e.parse(fault.rest())
		o = e.list(stmts, start)
	}
	return withStatus(e.union(e.all(o), start), maybe)
}

// unparsed reports text that does not parse.
func (e *evaluator) unparsed(text, why string) {
	switch {
	case action.IsDownloaded(text):
		e.report(action.RunDownload, "runs downloaded text in a shell")
	case e.script || e.lenient || hasHole(text):
		e.report(action.Opaque, "shell text that can't be followed")
	default:
		e.report(action.Unreadable, why)
	}
}

// A fault is a parser's error in encoded text.
type fault struct {
	error
	text string
	pos  syntax.Pos
}

func newFault(err error, text string) *fault {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return &fault{err, text, parseErr.Pos}
	}
	langErr, _ := errors.AsType[syntax.LangError](err)
	return &fault{err, text, langErr.Pos}
}

// at returns the fault's offset in its text.
func (f *fault) at() int { return min(int(f.pos.Offset()), len(f.text)) }

// rest returns the commands after the faulty one, decoded.
func (f *fault) rest() string {
	rest := f.text[f.at():]
	if end := strings.IndexAny(rest, "\n;&|"); end >= 0 {
		return decode(strings.TrimLeft(rest[end:], "\n;&|"))
	}
	return ""
}

// parse returns the statements of text. With a fault come those before it,
// which a shell would run.
func (e *evaluator) parse(text string) ([]*syntax.Stmt, *fault) {
	if len(text) > maxText {
		panic(errTooLong)
	}
	e.charge(len(text))
	text = encode(text)
	if outline, documents := liftDocuments(text); len(documents) > 0 {
		if stmts, f := e.parseInEitherDialect(outline); f == nil && putBack(documents, stmts) {
			return stmts, nil
		}
	}
	stmts, f := e.parseInEitherDialect(text)
	// A line of a script file is read as a whole before any of it runs.
	for f != nil && e.script && len(stmts) > 0 && stmts[len(stmts)-1].End().Line() >= f.pos.Line() {
		stmts = stmts[:len(stmts)-1]
	}
	return stmts, f
}

// parseInEitherDialect tries both bash and zsh, since the caller's shell is not
// always known. A fault is that of the likelier one.
func (e *evaluator) parseInEitherDialect(text string) ([]*syntax.Stmt, *fault) {
	likely, other := syntax.LangBash, syntax.LangZsh
	if e.process.dialect == zsh {
		likely, other = other, likely
	}
	stmts, f := e.parseRepairing(likely, text)
	if f != nil {
		if stmts, f := e.parseRepairing(other, text); f == nil {
			return stmts, nil
		}
	}
	return stmts, f
}

// parseRepairing parses text again after each repair, within [maxRepairBytes].
func (e *evaluator) parseRepairing(dialect syntax.LangVariant, text string) ([]*syntax.Stmt, *fault) {
	floor := e.budget.bytes - maxRepairBytes - len(text)
	for {
		stmts, f := e.parseAs(dialect, text)
		repaired := endComments(text, stmts)
		if repaired == text && f != nil && e.budget.bytes >= floor {
			repaired = e.repair(f, dialect)
		}
		if repaired == text {
			return stmts, f
		}
		text = repaired
		e.step(1)
	}
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// parseAs parses encoded text as it stands.
func (e *evaluator) parseAs(dialect syntax.LangVariant, text string) (stmts []*syntax.Stmt, f *fault) {
	e.charge(len(text))
	parser := parsers.Get().(*syntax.Parser)
	syntax.Variant(dialect)(parser)
	for stmt, err := range parser.StmtsSeq(&guardedReader{text: text}) {
		if f == nil && err == nil {
			stmts = append(stmts, stmt)
		} else if f == nil {
			f = newFault(err, text)
		}
		if len(stmts) > maxSteps {
			panic(errTooMuch)
		}
	}
	parsers.Put(parser)
	return stmts, f
}

// A guardedReader feeds the parser, and stops it before its recursion, which
// has no limit, overflows the stack. The parser reads 1 KiB at a time.
type guardedReader struct {
	text  string
	reads int
}

func (r *guardedReader) Read(p []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	var pc [1]uintptr
	if r.reads++; r.reads%4 == 0 && runtime.Callers(maxParserStack, pc[:]) > 0 {
		panic(errTooDeep)
	}
	n := copy(p, r.text)
	r.text = r.text[n:]
	return n, nil
}

// parseWord parses text as the inside of double quotes, or returns nil.
func (e *evaluator) parseWord(text string) *syntax.Word {
	e.charge(len(text))
	word, err := syntax.NewParser().Document(&guardedReader{text: encode(text)})
	if err != nil {
		return nil
	}
	return word
}

// parseArithmetic parses text as an expression, or returns nil.
func (e *evaluator) parseArithmetic(text string) syntax.ArithmExpr {
	stmts, f := e.parseAs(syntax.LangBash, "(("+encode(text)+"))")
	if f != nil || len(stmts) != 1 {
		return nil
	}
	if cmd, ok := stmts[0].Cmd.(*syntax.ArithmCmd); ok {
		return cmd.X
	}
	return nil
}
