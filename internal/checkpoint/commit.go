package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Message is what a checkpoint says about itself.
type Message struct {
	// Text is the subject, and perhaps a body.
	Text           string
	Unit, Evidence string
	// Trailers holds further "Key: value" lines.
	Trailers []string
	// Record, if set, stores the evidence. The branch moves only once it has succeeded.
	Record func() error
}

// Commit makes the planned checkpoint on the current branch, and leaves the
// owner's staging as it was at the baseline.
func (w *Workspace) Commit(ctx context.Context, p *Plan, m Message) (*Checkpoint, error) {
	if p.Empty() {
		return nil, decline("there is nothing of the agent's to commit")
	}
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	s, head := p.scan, p.scan.listing.Head
	if w.repo.OwnIndex("").Stamp() != s.listing.Stamp {
		if s, err = w.survey(ctx, w.repo.OwnIndex(""), s.baseline, s.disk); err != nil {
			return nil, err
		}
	}
	if err := w.settled(s.listing); err != nil {
		return nil, err
	}
	if s.listing.Head != head {
		return nil, errMoved
	}
	st, err := j.stagingFor(ctx, s, p)
	if err != nil {
		return nil, err
	}

	text := p.message(m)
	made := &Checkpoint{Subject: subjectOf(text), Time: time.Now(), Unit: m.Unit, Evidence: m.Evidence, Tree: p.Tree, Tested: p.Tested, Base: p.Base}
	var group errgroup.Group
	if m.Record != nil {
		group.Go(m.Record)
	}
	group.Go(func() (err error) {
		made.Commit, err = w.repo.CommitTree(ctx, p.Tree, text, head)
		return err
	})
	err = j.publish(ctx, st, func(ctx context.Context) error {
		if err := group.Wait(); err != nil {
			return err
		}
		return w.repo.MoveRef(ctx, "HEAD", head, made.Commit, made.Subject)
	})
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	// The checkpoint is made. Work that stays in a stash is not lost.
	_ = j.unstash(context.WithoutCancel(ctx), s)
	return made, nil
}

var errMoved = decline("HEAD has moved meanwhile, so nothing was changed; try again")

// message puts the trailers in a paragraph of their own, which is the only one
// that is read back: the text is the agent's, and could imitate them.
func (p *Plan) message(m Message) string {
	text := strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(m.Text, "?"), "\x00", ""))
	trailers := []string{unitTrailer + cmp.Or(m.Unit, "none"), evidenceTrailer + cmp.Or(m.Evidence, "none"), testedTrailer + p.Tested}
	if len(p.Commits) > 0 {
		trailers = append(trailers, baseTrailer+cmp.Or(p.Base, "none"))
	}
	if len(p.LeftOut) > 0 {
		trailers = append(trailers, fmt.Sprint(leftOutTrailer, len(p.LeftOut)))
	}
	trailers = append(trailers, m.Trailers...)
	for i, trailer := range trailers {
		trailers[i] = strings.Join(strings.Fields(trailer), " ")
	}
	return cmp.Or(text, "Checkpoint") + "\n\n" + strings.Join(trailers, "\n") + "\n"
}

// publish changes the index and then calls move, which changes the branch. If
// that fails it changes the index back. Once begun, it is not cancelled.
func (j *job) publish(ctx context.Context, st *staging, move func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err := j.stage(ctx, st)
	if _, locked := errors.AsType[*Declined](err); locked {
		return err
	}
	if err == nil {
		err = move(ctx)
	}
	if err != nil {
		return errors.Join(err, j.stage(ctx, st.reverse()))
	}
	return nil
}
