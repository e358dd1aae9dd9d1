package work

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"agentrelay/internal/night"
	"agentrelay/internal/realpath"
	"agentrelay/internal/tasks"
	"agentrelay/internal/ui"
)

// A plan says which night a command means.
type plan struct {
	// night is nil if there is nothing to do. A new one has no runs yet.
	night *night.Night
	// last is the list's latest night, if any. It is night itself if that carries on.
	last *night.Night
	// left counts the items that earlier nights gave up on, and that are left alone.
	left   int
	unlock func()
}

// plan reads the list and the nights that it has had. The list is this process's
// alone until the plan is unlocked.
func (l *loop) plan() (p plan, err error) {
	if !filepath.IsAbs(l.File) {
		l.File = filepath.Join(l.Dir, l.File)
	}
	l.File = realpath.Resolve(l.File)
	if p.unlock, err = l.lock(); err != nil {
		return p, err
	}
	earlier, err := night.List(l.Trusted.State)
	if err != nil {
		return p, fmt.Errorf("%w; move that file away to go on, and its night's tasks will count as not done", err)
	}
	earlier = slices.DeleteFunc(earlier, func(n *night.Night) bool { return n.File != l.File || n.From != l.From })
	if len(earlier) > 0 {
		p.last = earlier[len(earlier)-1]
	}
	list, err := tasks.Read(l.File)
	if p.last != nil && p.last.Latest().End != night.Finished && !l.Retry && !l.Restart {
		// The list was read once. Its file may be gone by now.
		if p.night = p.last; err != nil || l.differs(earlier, list) {
			l.Say("%s has changed, and this night goes on with the list as it was; --retry reads it again", l.name())
		}
		if l.InPlace && !p.last.InPlace {
			return p, fmt.Errorf("this list's night is under way on branch %s; carry on without --in-place, or start over with --restart", p.last.Branch)
		}
		return p, nil
	} else if err != nil {
		return p, err
	}
	if l.Restart {
		earlier = nil
	}
	n := &night.Night{File: l.File, From: l.From, InPlace: l.InPlace, Restarted: l.Restart, Background: l.mask(list.Background)}
	if n.Tasks, p.left = l.remaining(earlier, list); len(n.Tasks) > 0 {
		p.night = n
	}
	if len(list.Strays) > 0 {
		l.Say("%s has a box that starts no task, on line %s; a task is written `- [ ] …`", l.name(), strings.Trim(fmt.Sprintf("%v", list.Strays[:min(len(list.Strays), 10)]), "[]"))
	}
	if list.Whole && p.night != nil {
		l.Say("%s has no checklist (`- [ ] …`), so all of it is one task", l.name())
	}
	return p, nil
}

func (l *loop) lock() (unlock func(), err error) {
	dir := night.Dir(l.Trusted.State)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(fmt.Sprintf("%s/%.8x.lock", dir, sha256.Sum256([]byte(l.From+"\x00"+l.File))))
	if got, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !got {
		l.Say("%s is being worked on already; see `agentrelay report`, or end that with `agentrelay stop`", l.name())
		return nil, ui.No
	}
	return func() { _ = lock.Close() }, nil
}

// remaining returns the list's items that earlier nights have not seen to, and the
// number that they gave up on. An item is known by its text and its headings.
func (l *loop) remaining(earlier []*night.Night, list *tasks.List) (todo []*night.Task, left int) {
	type identity struct{ context, text string }
	done, failed := map[identity]int{}, map[identity]int{}
	for _, n := range earlier {
		if n.Restarted {
			clear(done)
			clear(failed)
		}
		for _, t := range n.Tasks {
			if id := (identity{t.Context, t.Text}); t.State == night.Done {
				done[id]++
			} else if t.Finished() && !l.Retry {
				failed[id]++
			}
		}
	}
	for _, item := range list.Tasks {
		t := &night.Task{Title: l.mask(item.Title), Text: l.mask(item.Text), Context: l.mask(item.Under), State: night.Waiting}
		switch id := (identity{t.Context, t.Text}); {
		case done[id] > 0:
			done[id]--
		case failed[id] > 0:
			failed[id]--
			left++
		default:
			todo = append(todo, t)
		}
	}
	return todo, left
}

// differs reports whether the list would now give other work than the last night has left.
func (l *loop) differs(earlier []*night.Night, list *tasks.List) bool {
	last := earlier[len(earlier)-1]
	todo, _ := l.remaining(earlier, list)
	return l.mask(list.Background) != last.Background || !slices.EqualFunc(todo, slices.DeleteFunc(slices.Clone(last.Tasks), (*night.Task).Finished),
		func(a, b *night.Task) bool { return a.Text == b.Text })
}

// mask makes the owner's text fit to store, and remembers it for the agent.
func (l *loop) mask(text string) string {
	masked := l.secrets.String(text)
	if other, taken := l.unmasked[masked]; taken && other != text {
		text = masked // better a gap than another task's value
	}
	l.unmasked[masked] = text
	return masked
}

// name is the list's file as the owner would call it.
func (l *loop) name() string {
	if rel, err := filepath.Rel(l.Dir, l.File); err == nil && filepath.IsLocal(rel) {
		return ui.Safe(rel)
	}
	return ui.Safe(l.File)
}

func (l *loop) nothingToDo(p plan) error {
	switch {
	case p.left > 0:
		l.Say("nothing is left to try in %s, and %s not done; see `agentrelay report`, and try again with --retry", l.name(), count(p.left, "task is", "tasks are"))
	case p.last != nil && !l.Restart:
		l.Say("every task in %s is done; see `agentrelay report`, or do them all again with --restart", l.name())
		return nil
	default:
		l.Say("%s has no unchecked item; add a line such as `- [ ] Fix the login form`", l.name())
	}
	return ui.No
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
