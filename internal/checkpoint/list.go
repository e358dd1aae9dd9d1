package checkpoint

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// The trailers of our commits.
const (
	unitTrailer     = "AgentRelay-Unit: "
	evidenceTrailer = "AgentRelay-Evidence: "
	testedTrailer   = "AgentRelay-Tested-Tree: "
	baseTrailer     = "AgentRelay-Base: "
	leftOutTrailer  = "AgentRelay-Left-Out: "
	undoesTrailer   = "AgentRelay-Undoes: "
	redoesTrailer   = "AgentRelay-Redoes: "
	acceptsTrailer  = "AgentRelay-Accepts: "
)

// A Checkpoint is a commit that ends a unit. Anyone who can commit can imitate
// one: the proof is the stored evidence that it names.
type Checkpoint struct {
	Commit   string    `json:"commit"`
	Time     time.Time `json:"time"`
	Subject  string    `json:"subject"`
	Unit     string    `json:"unit"`
	Evidence string    `json:"evidence"`
	// Tree was committed, and Tested was tested.
	Tree   string `json:"tree"`
	Tested string `json:"tested"`
	// Base is the commit before the unit, or "" if it made the first.
	Base string `json:"base"`
	// Undone is set if a later commit of ours took it back.
	Undone bool `json:"undone,omitempty"`
}

// A commit is any commit. Only a checkpoint has a Unit.
type commit struct {
	Checkpoint
	parents                 []string
	author                  []string // as environment
	message                 string
	undoes, redoes, accepts string
}

func (c commit) parent() string { return cmp.Or(c.parents...) }

func (c commit) ours() bool { return cmp.Or(c.Unit, c.undoes, c.redoes, c.accepts) != "" }

func subjectOf(message string) string {
	subject, _, _ := strings.Cut(message, "\n")
	return subject
}

// searched bounds a listing, so that it is quick in a long history.
const searched = "--max-count=5000"

// log returns the commits that git's revision arguments select, children first.
func (w *Workspace) log(ctx context.Context, revisions ...string) (log []commit, err error) {
	const fields = 7
	out, err := w.repo.Output(ctx, slices.Concat(
		[]string{"log", "-z", "--no-notes", "--encoding=UTF-8", "--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%B", searched}, revisions, []string{"--"})...)
	for record := range strings.SplitSeq(string(out), "\x00") {
		f := strings.SplitN(record, "\n", fields)
		if len(f) < fields {
			continue
		}
		c := commit{parents: strings.Fields(f[2]), message: f[6], author: []string{"GIT_AUTHOR_NAME=" + f[3], "GIT_AUTHOR_EMAIL=" + f[4], "GIT_AUTHOR_DATE=" + f[5]}}
		c.Commit, c.Tree, c.Subject, c.Base = f[0], f[1], subjectOf(c.message), c.parent()
		c.Time, _ = time.Parse(time.RFC3339, f[5]) // zero for a date that git could not read either
		c.readTrailers()
		log = append(log, c)
	}
	return log, err
}

func (c *commit) readTrailers() {
	text := strings.TrimSpace(c.message)
	at := strings.LastIndex(text, "\n\n")
	if at < 0 {
		return
	}
	into := map[string]*string{
		unitTrailer: &c.Unit, evidenceTrailer: &c.Evidence, testedTrailer: &c.Tested, baseTrailer: &c.Base,
		undoesTrailer: &c.undoes, redoesTrailer: &c.redoes, acceptsTrailer: &c.accepts,
	}
	for line := range strings.Lines(text[at:]) {
		if key, value, _ := strings.Cut(strings.TrimSpace(line), " "); into[key+" "] != nil {
			*into[key+" "] = value
		}
	}
	if c.Base == "none" {
		c.Base = ""
	}
}

// List returns the checkpoints behind a revision, or behind HEAD for "", newest first.
func (w *Workspace) List(ctx context.Context, revision string) ([]Checkpoint, error) {
	log, err := w.history(ctx, cmp.Or(revision, "HEAD"))
	return checkpointsIn(log), err
}

// history returns the commits behind a revision, with Undone filled in.
func (w *Workspace) history(ctx context.Context, revision string) ([]commit, error) {
	log, err := w.log(ctx, "--date-order", "--ignore-missing", "--end-of-options", revision)
	undone := map[string]bool{}
	for _, c := range slices.Backward(log) {
		undone[c.undoes], undone[c.redoes] = true, false
	}
	for i := range log {
		log[i].Undone = undone[log[i].Commit]
	}
	return log, err
}

func checkpointsIn(log []commit) []Checkpoint {
	found := []Checkpoint{}
	for _, c := range log {
		if c.Unit != "" {
			found = append(found, c.Checkpoint)
		}
	}
	return found
}
