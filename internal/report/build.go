package report

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/forbid"
	"agentrelay/internal/redact"
	"agentrelay/internal/repo"
	"agentrelay/internal/trust"
	"agentrelay/internal/words"
	"agentrelay/internal/worktree"
)

// A Request says which report to build, and for whom.
type Request struct {
	Trusted *trust.Record
	// Tree is the root of the worktree that the reader is in. Commands are given for there.
	Tree string
	// ID is as for [History.Find].
	ID string
	// Patches asks for the text of diffs, besides their counts.
	Patches bool
}

// A builder makes one report.
type builder struct {
	Request
	ctx       context.Context
	report    *Report
	git       *repo.Repo
	secrets   redact.Redactor
	forbidden func(path string) bool
	// own is the name of the reader's branch.
	own      string
	branches map[string]*branch
	// Branches are read back to the sitting's oldest checkpoint, until wholeHistory is set.
	oldest       string
	wholeHistory bool
	comparisons  []*comparison
	// outputRoom is the bytes that are left for test output.
	outputRoom int
	// unread lists what stood in the way of a full account.
	unread names
}

// Build makes the report of one sitting. It changes nothing, and needs no daemon.
// A record that can't be read does not fail it, but needs attention.
func Build(ctx context.Context, request Request) (*Report, error) {
	trusted := request.Trusted
	history := List(trusted.State)
	sitting, err := history.Find(request.ID)
	if err != nil {
		return nil, errors.Join(err, history.Unreadable)
	}
	git, err := trusted.Repo(request.Tree)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Version: version, Sitting: *sitting, Project: filepath.Base(trusted.Main),
		Attention: []Finding{}, Units: []*Unit{}, Refusals: []*Refusal{}, Notes: []Fact{},
	}
	b := &builder{
		Request: request, ctx: ctx, report: r, git: git, secrets: secretsOf(trusted),
		forbidden:  forbid.New(trusted.Config.Guards, trusted.Main, trusted.Home).Forbids,
		outputRoom: allOutput,
	}
	if len(r.units) > 0 {
		b.readBranches()
	} else if r.Branch == "" {
		r.Branch = worktree.Branch(ctx, git)
	}
	b.miss(history.Unreadable)
	b.addUnits()
	t, err := readJournal(trusted.State.Journal(), r)
	b.miss(err)
	if r.Headline = headline(r.Units); t.isolated() {
		r.Hosts = t.hosts.sorted()
	}
	b.addFacts(t)
	b.addNotes(t, history)
	b.addFindings(t)
	return r, nil
}

func secretsOf(trusted *trust.Record) redact.Redactor {
	values := redact.Values(os.Environ())
	for _, name := range trusted.Config.Isolation.PassEnv {
		values = append(values, os.Getenv(name))
	}
	return redact.New(values...)
}

// miss notes what kept something out of the report, unless err is nil.
func (b *builder) miss(err error) {
	if err != nil {
		for line := range strings.Lines(b.secrets.Clip(err.Error(), 4096)) {
			b.unread.add(strings.TrimSpace(line))
		}
	}
}

// in returns the command that runs a program in a tree, from where the reader is.
func (b *builder) in(tree, program string) string {
	if tree == b.Tree {
		return program
	}
	if rest, ok := strings.CutPrefix(tree, b.Trusted.Home+"/"); ok {
		return program + " -C ~/" + words.Quote(rest)
	}
	return program + " -C " + words.Quote(tree)
}
