package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"agentrelay/internal/night"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// count reads like "1 file" or "12,000 files".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// length gives a duration in its two largest units.
func length(d time.Duration) string {
	switch {
	case d < 9950*time.Millisecond:
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", int(d.Minutes()), int(d.Seconds())%60)
	}
	return fmt.Sprintf("%dh %02dm", int(d.Hours()), int(d.Minutes())%60)
}

func clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

// period names the time between two moments.
func period(from, to time.Time) string {
	const day, hour = "Mon 2 Jan 2006, ", "15:04"
	from, to = from.Local(), to.Local()
	end := to.Format(hour)
	if from.Format(day) != to.Format(day) {
		end = to.Format("Mon 2 Jan, " + hour)
	}
	return fmt.Sprintf("%s to %s (%s)", from.Format(day+hour), end, length(to.Sub(from)))
}

// abridge keeps the start and the end of text, in about limit bytes.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/4], text[len(text)-limit*3/4:]
	if at := strings.LastIndexByte(head, '\n'); at >= 0 {
		head = head[:at]
	}
	tail = tail[strings.IndexByte(tail, '\n')+1:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%s left out]\n%s", head, count(len(text)-len(head)-len(tail), "byte"), tail), "\uFFFD")
}

// causeWords says what a wait was for, or what cut a turn short.
func causeWords(cause night.Cause) string {
	if cause == night.Sleep {
		return "machine asleep"
	}
	return ui.Safe(strings.ReplaceAll(string(cause), "-", " "))
}

// A tone picks the colour of a unit's status.
type tone string

const (
	good tone = "good"
	bad  tone = "bad"
	calm tone = "calm"
	warn tone = "warn"
)

func toneOf(u *Unit) tone {
	switch {
	case u.Status() == string(unit.Done):
		return good
	case u.State == unit.Failed:
		return bad
	case u.Progress == NotStarted || u.all(Undone):
		return calm
	}
	return warn
}
