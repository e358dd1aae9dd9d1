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

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// evaluate runs shell text in the current shell.
func (e *evaluator) evaluate(text string) outcome {
	e.enter()
	defer e.leave()
	stmts, err := e.parse(text)
	if hasHole(text) && err != nil || isEmpty(text) == maybe {
		e.setOption(unseenCode, true)
	}
	s := e.s
	o := e.list(stmts, worlds{s})
	switch {
	case err == nil:
		return o
	case action.IsDownloaded(text):
		e.report(action.RunDownload, "runs downloaded text in a shell")
	case e.script || e.lenient || hasHole(text):
		e.report(action.Opaque, "shell text that can't be followed")
	default:
		e.report(action.Unreadable, "the shell text does not parse: "+err.Error())
	}
	return withStatus(e.union(e.all(o), worlds{s}), maybe)
}

// A text is mended and parsed again up to maxRepairs times; a large one, once.
const (
	maxRepairs = 8
	largeText  = 256 << 10
)

// parse returns the statements of text. With an error come those before it,
// which a shell would run.
func (e *evaluator) parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > maxText {
		panic(errTooLong)
	}
	// The caller's shell is not always known, and each dialect's parser lacks
	// some of what real shells accept, so both are tried.
	dialects := [...]syntax.LangVariant{syntax.LangBash, syntax.LangZsh}
	if e.process.zsh {
		dialects[0], dialects[1] = dialects[1], dialects[0]
	}
	text = encode(text)
	var before []*syntax.Stmt
	var first error
	for _, dialect := range dialects {
		attempt, mended := text, true
		for n := 0; mended && n <= maxRepairs && (n <= 1 || len(text) < largeText); n++ {
			stmts, err := e.parseAs(dialect, attempt)
			if ended := endComments(attempt, stmts); ended != attempt {
				attempt = ended
				stmts, err = e.parseAs(dialect, attempt)
			}
			if err == nil {
				return stmts, nil
			}
			if first == nil {
				before, first = e.beforeError(stmts, err), err
			}
			attempt, mended = repair(attempt, dialect, err)
		}
	}
	return before, first
}

// beforeError drops from a script file the statements on the faulty line, which
// is read as a whole before any of it runs.
func (e *evaluator) beforeError(stmts []*syntax.Stmt, err error) []*syntax.Stmt {
	for e.script && len(stmts) > 0 && stmts[len(stmts)-1].End().Line() >= errorPosition(err).Line() {
		stmts = stmts[:len(stmts)-1]
	}
	return stmts
}

func errorPosition(err error) syntax.Pos {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return parseErr.Pos
	}
	langErr, _ := errors.AsType[syntax.LangError](err)
	return langErr.Pos
}

func (e *evaluator) parseAs(dialect syntax.LangVariant, text string) (stmts []*syntax.Stmt, err error) {
	e.charge(len(text))
	parser := parsers.Get().(*syntax.Parser)
	syntax.Variant(dialect)(parser)
	for stmt, failure := range parser.StmtsSeq(&guardedReader{text: text}) {
		if err == nil && failure == nil {
			stmts = append(stmts, stmt)
		} else if err == nil {
			err = failure
		}
		if len(stmts) > maxSteps {
			panic(errTooMuch)
		}
	}
	parsers.Put(parser)
	return stmts, err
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
	stmts, err := e.parseAs(syntax.LangBash, "(("+encode(text)+"))")
	if err != nil || len(stmts) != 1 {
		return nil
	}
	if cmd, ok := stmts[0].Cmd.(*syntax.ArithmCmd); ok {
		return cmd.X
	}
	return nil
}

// quote returns text as one word of shell text.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
