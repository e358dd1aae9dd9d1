package classify

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// An openFile is a file that a redirection writes to.
type openFile struct {
	path    string
	out     *output
	appends bool
}

// redirected evaluates a statement's command with its redirections in force.
func (e *evaluator) redirected(stmt *syntax.Stmt) (o outcome) {
	fds, argv, readers := e.fds, e.argv, len(e.process.readers)
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	var words list
	if e.substs, e.lastEmpty = yes, ""; simple {
		words = e.fields(call.Args)
		e.argv = words.items
	}
	var opened []openFile
	for _, r := range stmt.Redirs {
		opened = append(opened, e.redirect(r)...)
	}
	switch {
	case simple:
		o = e.simple(call, words)
	case stmt.Cmd == nil: // as in $(<file)
		if in := e.fds.find(0).in; in != nil && in != fds.find(0).in {
			e.print(in.text)
		}
		o = e.result(maybe)
	default:
		o = e.command(stmt.Cmd)
	}
	if lasts := len(words.items) == 1 && words.items[0] == "exec"; len(stmt.Redirs) > 0 && !lasts {
		e.fds = fds
		for _, f := range opened {
			e.close(f)
		}
		if len(o.ok) > 0 && len(o.failed) == 0 && len(opened) > 0 {
			o.failed = o.ok
		}
	}
	if len(e.process.readers) > readers {
		e.feedReaders(readers)
	}
	e.argv = argv
	return o
}

func (e *evaluator) close(f openFile) {
	if f.appends {
		e.appended(f.path, f.out.text())
	} else {
		e.Wrote(f.path, f.out.text())
	}
}

// redirect puts one redirection in force, and returns the files that it opens
// for writing.
func (e *evaluator) redirect(r *syntax.Redirect) (opened []openFile) {
	number := e.redirectedNumber(r)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		e.open(number, &input{text: e.hereDocument(r), document: true}, nil)
		return nil
	case syntax.WordHdoc:
		e.open(number, &input{text: e.text(r.Word) + "\n", document: true}, nil)
		return nil
	}
	// Several words are an error in bash, and several files in zsh.
	for _, name := range e.fields([]*syntax.Word{r.Word}).items {
		if name == "" || e.duplicate(r.Op, number, name) || e.openSocket(number, name) {
			continue
		}
		path := e.path(name)
		if r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut {
			e.Do(action.Action{Kind: action.Read, Path: path})
			e.open(number, &input{text: e.content(path), path: path}, nil)
		}
		if r.Op != syntax.RdrIn {
			opened = append(opened, e.openForWriting(r.Op, number, path))
		}
	}
	return opened
}

// namedDescriptor is the first number that {name}> gives out.
const namedDescriptor = 10

func (e *evaluator) redirectedNumber(r *syntax.Redirect) int {
	if r.N == nil {
		switch r.Op {
		case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			return 0
		}
		return 1
	}
	number, err := strconv.Atoi(r.N.Value)
	if err != nil {
		number = namedDescriptor
		for _, d := range e.fds {
			number = max(number, d.number+1)
		}
		e.set(strings.Trim(r.N.Value, "{}"), strconv.Itoa(number))
	}
	return number
}

// duplicate handles a redirection to a descriptor, if name is one.
func (e *evaluator) duplicate(op syntax.RedirOperator, number int, name string) bool {
	from, ok := descriptorNamed(name)
	switch {
	case name == "/dev/null":
		e.open(number, &input{}, nil)
		return true
	case op == syntax.DplIn || op == syntax.DplOut:
		var err error
		if from, err = strconv.Atoi(strings.TrimSuffix(name, "-")); err != nil {
			if op == syntax.DplOut && name != "-" && isEmpty(name) == no {
				return false // >&file
			}
			from = -1
		}
	case !ok || from >= firstStream:
		return false
	}
	e.open(number, e.fds.input(from), e.fds.output(from))
	return true
}

// openSocket handles bash's /dev/tcp/HOST/PORT, if name is one.
func (e *evaluator) openSocket(number int, name string) bool {
	address, ok := strings.CutPrefix(name, "/dev/tcp/")
	if !ok {
		if address, ok = strings.CutPrefix(name, "/dev/udp/"); !ok {
			return false
		}
	}
	host, service, _ := strings.Cut(address, "/")
	port, _ := strconv.Atoi(service)
	e.Do(action.Action{Kind: action.Connect, Host: strings.ToLower(host), Port: port})
	e.open(number, &input{text: action.Downloaded}, nil)
	return true
}

func (e *evaluator) openForWriting(op syntax.RedirOperator, number int, path string) openFile {
	appending := []syntax.RedirOperator{syntax.AppOut, syntax.AppClob, syntax.AppAll, syntax.AppAllClob}
	f := openFile{path, e.newOutput(true), slices.Contains(appending, op)}
	tool.Call{Argv: e.argv, Host: e}.OnFile(path, action.Action{Kind: action.Write, Keeps: f.appends})
	if op == syntax.RdrInOut {
		f.out.parts = []string{action.Unknown}
	} else if e.open(number, nil, f.out); number != 1 {
		f.out.parts = []string{action.Unknown} // programs' other streams are not followed
	}
	return f
}
