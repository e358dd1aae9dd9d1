package work

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"agentrelay/internal/night"
	"agentrelay/internal/realpath"
	"agentrelay/internal/state"
	"agentrelay/internal/tasks"
	"agentrelay/internal/ui"
)

// A plan says which night a command means.
type plan struct {
	// night is nil if there is nothing to do. A new one has no runs yet.
	night *night.Night
	// last is the list's latest night that started, if any. It is night itself if that carries on.
	last *night.Night
	// left counts the items that earlier nights gave up on, and that are left alone.
	left int
}

// claimList makes the list this process's alone, until unlock.
func (l *loop) claimList() (unlock func(), err error) {
	if !filepath.IsAbs(l.File) {
		l.File = filepath.Join(l.Dir, l.File)
	}
	l.File = realpath.Resolve(l.File)
	if unlock, err = lockList(l.Trusted.State, l.From, l.File); err == nil && unlock == nil {
		l.Say("%s is being worked on already; see `agentrelay report`, or end that with `agentrelay stop`", l.name())
		return nil, ui.No
	}
	return unlock, err
}

// lockList returns a nil function if the list's lock is held already.
func lockList(dir state.Dir, from, file string) (unlock func(), err error) {
	if err := os.MkdirAll(dir.Nights(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(fmt.Sprintf("%s/%.8x.lock", dir.Nights(), sha256.Sum256([]byte(from+"\x00"+file))))
	if got, err := lock.TryLock(); !got {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// plan reads the list and the last night that it had.
func (l *loop) plan(ctx context.Context) (p plan, err error) {
	nights, err := night.List(l.Trusted.State)
	if err != nil {
		return p, fmt.Errorf("%w; move that file away to go on, and its night's tasks will count as not done", err)
	}
	l.tidy(ctx, nights)
	for _, n := range nights {
		if l.ofThisList(n) && n.Started() {
			p.last = n
		}
	}
	list, err := tasks.Read(l.File)
	switch {
	case p.last != nil && p.last.Latest().End != night.Finished && !l.Retry && !l.Restart:
		p.night = p.last
		return p, l.checkCarryOn(p.last, list)
	case err != nil:
		return p, err
	}
	n := &night.Night{File: l.File, From: l.From, InPlace: l.InPlace, Background: l.mask(list.Background)}
	if p.last != nil && !l.Restart {
		n.Earlier = p.last.Past()
	}
	if l.Retry {
		n.Earlier.GivenUp = nil
	}
	if n.Tasks, p.left = l.remaining(n.Earlier, list); len(n.Tasks) > 0 {
		p.night = n
	}
	l.remarkOn(list, p)
	return p, nil
}

// remarkOn tells where a list may have been read otherwise than it was meant.
func (l *loop) remarkOn(list *tasks.List, p plan) {
	if p.night != nil && p.left > 0 {
		l.Say("leaving out %s that earlier nights gave up on; --retry tries again", ui.Count(p.left, "task"))
	}
	if len(list.Strays) > 0 {
		const shown = 10
		lines := strings.Join(strings.Fields(fmt.Sprint(list.Strays[:min(len(list.Strays), shown)])), ", ")
		l.Say("%s has a box that starts no task, on line %s; a task is written `- [ ] …`", l.name(), strings.Trim(lines, "[]"))
	}
	if list.Whole && p.night != nil {
		l.Say("%s has no checklist (`- [ ] …`), so all of it is one task", l.name())
	}
}

func (l *loop) ofThisList(n *night.Night) bool { return n.File == l.File && n.From == l.From }

// checkCarryOn says what the command asks for that a night under way will not do.
// The list was read once, and is nil if it can't be read now.
func (l *loop) checkCarryOn(n *night.Night, list *tasks.List) error {
	if list == nil || l.differs(n, list) {
		l.Say("%s has changed, and this night goes on with the list as it was; --retry reads it again", l.name())
	}
	if l.InPlace && !n.InPlace {
		return fmt.Errorf("this list's night is under way on branch %s; carry on without --in-place, or start over with --restart", n.Branch)
	}
	return nil
}

// remaining returns the list's items that are not in the past, and the number that
// were given up on.
func (l *loop) remaining(past night.Past, list *tasks.List) (todo []*night.Task, left int) {
	done, givenUp := occurrences(past.Done), occurrences(past.GivenUp)
	for _, item := range list.Tasks {
		t := &night.Task{Title: l.mask(item.Title), Text: l.mask(item.Text), Context: l.mask(item.Under), State: night.Waiting}
		switch digest := t.Digest(); {
		case done[digest] > 0:
			done[digest]--
		case givenUp[digest] > 0:
			givenUp[digest]--
			left++
		default:
			todo = append(todo, t)
		}
	}
	return todo, left
}

func occurrences(digests []string) map[string]int {
	counts := map[string]int{}
	for _, digest := range digests {
		counts[digest]++
	}
	return counts
}

// differs reports whether the list would now give other work than the night has left.
func (l *loop) differs(n *night.Night, list *tasks.List) bool {
	todo, _ := l.remaining(n.Past(), list)
	unfinished := slices.DeleteFunc(slices.Clone(n.Tasks), (*night.Task).Finished)
	return l.mask(list.Background) != n.Background || !slices.EqualFunc(todo, unfinished, func(a, b *night.Task) bool { return a.Text == b.Text })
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
		l.Say("nothing is left to try in %s, which has %s not done; see `agentrelay report`, and try again with --retry", l.name(), ui.Count(p.left, "task"))
	case p.last != nil && !l.Restart:
		l.Say("every task in %s is done; see `agentrelay report`, or do them all again with --restart", l.name())
		return nil
	default:
		l.Say("%s has no unchecked item; add a line such as `- [ ] Fix the login form`", l.name())
	}
	return ui.No
}
