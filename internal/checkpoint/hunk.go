package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"

	"agentrelay/internal/lazy"
)

// A hunk puts text in the place of a file's lines from start up to end, counted from 0.
type hunk struct {
	start, end int
	text       []byte
}

var hunkHeader = lazy.Regexp(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// hunks returns the changes from one blob to another, whose content is text.
func (j *job) hunks(ctx context.Context, from, to string, text []byte) (hunks []hunk, err error) {
	out, err := j.repo.Output(ctx, "diff", "--text", "--no-color", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", from, to, "--")
	lines := slices.Collect(bytes.Lines(text))
	for _, m := range hunkHeader().FindAllStringSubmatch(string(out), -1) {
		start, end := span(m[1], m[2])
		first, last := span(m[3], m[4])
		hunks = append(hunks, hunk{start, end, slices.Concat(lines[first:last]...)})
	}
	return hunks, err
}

// span reads one side of a hunk's header. An empty side gives the line before it.
func span(line, count string) (start, end int) {
	start, _ = strconv.Atoi(line)
	n, _ := strconv.Atoi(cmp.Or(count, "1"))
	if n > 0 {
		start--
	}
	return start, start + n
}

// interleave applies two sides' hunks to base, unless any overlap. Lines that both
// add at one place overlap too, unless stack is set: then they keep their order.
func interleave(base []byte, hunks []hunk, stack bool) (merged []byte, ok bool) {
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	hunks = slices.CompactFunc(hunks, func(a, b hunk) bool { return a.start == b.start && a.end == b.end && bytes.Equal(a.text, b.text) })
	lines := slices.Collect(bytes.Lines(base))
	var pieces [][]byte
	var last hunk
	for i, h := range hunks {
		if i > 0 && (h.start < last.end || h.start == last.end && !last.goesBefore(h, stack)) {
			return nil, false
		}
		pieces, last = append(append(pieces, lines[last.end:h.start]...), h.text), h
	}
	for _, piece := range append(pieces, lines[last.end:]...) {
		if len(piece) > 0 && len(merged) > 0 && merged[len(merged)-1] != '\n' {
			return nil, false // two lines would become one
		}
		merged = append(merged, piece...)
	}
	return merged, true
}

// goesBefore reports whether h and the hunk that starts at its end are two changes.
// If one side has all the lines of the other, they may be one, cut in two ways.
func (h hunk) goesBefore(next hunk, stack bool) bool {
	if h.start == h.end && next.start == next.end && !stack {
		return false
	}
	a, b := linesOf(h.text), linesOf(next.text)
	return len(a) == 0 || len(b) == 0 || len(a.without(b)) > 0 && len(b.without(a)) > 0
}
