package gitview

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/repo"
)

// indexIn brings the owner's index inside.
func (f *folder) indexIn(now pair) error {
	base, host, err := f.copyIndex(f.host)
	if err != nil {
		return err
	}
	inside, err := f.putIndex(base, f.inside, now.inside, "--skip-worktree")
	return f.settleIndex(base, pair{host, inside}, err)
}

// indexOut takes the private index to the host. If the owner has changed theirs
// too, their changes are kept, and the next sync brings the result inside.
func (f *folder) indexOut(now pair, hostChanged bool) error {
	base, inside, err := f.copyIndex(f.inside)
	if err != nil {
		return err
	}
	out := base
	if hostChanged && now.host.exists() {
		if out, err = f.mergeIndex(base); err != nil {
			return f.settleIndex(base, pair{}, err)
		}
		defer os.Remove(out)
	}
	host, err := f.putIndex(out, f.host, now.host, "--no-skip-worktree")
	if err = f.settleIndex(base, pair{host, inside}, err); err != nil || out == base || f.closing {
		return err
	}
	f.synced["index"] = pair{inside: inside}
	return f.indexIn(pair{host, inside})
}

// settleIndex makes base the index that both sides come from, unless err is set.
func (f *folder) settleIndex(base string, stamps pair, err error) error {
	if err == nil {
		base, f.indexBase = f.indexBase, base
		f.agree("index", stamps)
	}
	if base != "" {
		_ = os.Remove(base) // the scratch folder goes with the run
	}
	return err
}

// copyIndex copies the index of a side to where nobody else can change it.
func (f *folder) copyIndex(s side) (string, stamp, error) {
	name := f.view.temp()
	v, err := s.open("index")
	if err != nil || !v.exists() {
		return name, stamp{}, err
	}
	defer v.close()
	file, err := os.Create(name)
	if err != nil {
		return "", stamp{}, err
	}
	_, err = io.Copy(file, v.ReadCloser)
	return name, v.stamp, errors.Join(err, file.Close(), os.Chtimes(name, time.Time{}, time.Unix(0, v.modified)))
}

// putIndex makes the file at name the index of a side, with the masked entries
// marked by flag.
func (f *folder) putIndex(name string, to side, was stamp, flag string) (stamp, error) {
	if m, ok := f.view.masked[f.host.Name()]; ok {
		if err := m.mark(name, flag); err != nil {
			return was, err
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return to.replace("index", was, version{})
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return was, err
	}
	return to.replace("index", was, version{file, stampOf(info)})
}

// mark sets or clears skip-worktree on those of the masked files that are in the index.
func (m mask) mark(index, flag string) error {
	entries, err := listIndex(m.repo, index)
	if err != nil {
		return err
	}
	merged := slices.DeleteFunc(slices.Clone(m.paths), func(path string) bool {
		return !strings.HasSuffix(entries[path], " 0\t"+path+"\x00")
	})
	if len(merged) == 0 {
		return nil
	}
	_, err = onIndex(m.repo, index, strings.Join(merged, "\x00"), "update-index", flag, "-z", "--stdin")
	return err
}

// mergeIndex returns a new index: the one at ours, with each entry that the
// owner has changed since the sides last agreed.
func (f *folder) mergeIndex(ours string) (string, error) {
	r := f.view.repo
	theirs, _, err := f.copyIndex(f.host)
	if err != nil {
		return "", err
	}
	defer os.Remove(theirs)
	if f.indexBase == "" {
		f.indexBase = f.view.temp() // git reads a missing index as an empty one
	}
	before, errBefore := listIndex(r, f.indexBase)
	after, errAfter := listIndex(r, theirs)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return "", err
	}
	var changes strings.Builder
	for path, entry := range before {
		if after[path] != entry {
			_, rest, _ := strings.Cut(entry, " ")
			hash, _, _ := strings.Cut(rest, " ")
			changes.WriteString("0 " + hash + "\t" + path + "\x00") // mode 0 removes every stage
		}
	}
	for path, entry := range after {
		if before[path] != entry {
			changes.WriteString(entry)
		}
	}
	merged := f.view.temp()
	if err := os.Link(ours, merged); err != nil { // git replaces an index, and never writes into one
		return "", err
	}
	_, err = onIndex(r, merged, changes.String(), "update-index", "-z", "--index-info")
	return merged, err
}

// listIndex returns the lines of "ls-files --stage" for each path in an index.
func listIndex(r *repo.Repo, index string) (map[string]string, error) {
	out, err := onIndex(r, index, "", "ls-files", "--stage", "-z")
	entries := map[string]string{}
	for line := range strings.SplitAfterSeq(string(out), "\x00") {
		if _, path, ok := strings.Cut(line, "\t"); ok {
			entries[strings.TrimSuffix(path, "\x00")] += line
		}
	}
	return entries, err
}

func onIndex(r *repo.Repo, index, input string, args ...string) ([]byte, error) {
	return r.Run(context.Background(), repo.Command{Args: args, Stdin: strings.NewReader(input), Env: []string{"GIT_INDEX_FILE=" + index}})
}
