package stream

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"agentrelay/internal/lazy"
	"agentrelay/internal/night"
)

// Trouble is an error between an agent and its model.
type Trouble struct {
	// Cause is [night.AgentError] if nothing more is known.
	Cause night.Cause
	Text  string
	// Until is when a limit resets, if the agent said.
	Until time.Time
}

var lostSession = lazy.Regexp(`(?i)no conversation found|no rollout found|invalid session identifier|no previous sessions|session not found|no session, task`)

// signs tell a cause by an HTTP status or by words. The first that fits counts: a
// lack of credit comes as a 429 too.
var signs = []struct {
	cause    night.Cause
	from, to int
	words    func() *regexp.Regexp
}{
	{night.LostSession, 0, 0, lostSession},
	{night.Credit, 402, 402, lazy.Regexp(`(?i)billing_error|credit balance|insufficient.(quota|credit|funds|balance)|out of credits|^quota exceeded\. check your plan`)},
	{night.RateLimit, 429, 429, lazy.Regexp(`(?i)rate.?limit(ed\b|.?(error|exceeded|reached|hit))|too many requests|hit your [\w -]*limit|usage limit|exhausted your|resource.exhausted`)},
	{night.Login, 401, 401, lazy.Regexp(`(?i)authentication.(failed|error)|unauthori[sz]ed|unauthenticated|invalid.(x-)?api.key|api key not valid|invalid_grant|` +
		`not logged in|(log|sign) ?in again|run /login|token (has |is |was )?(expired|revoked)|refresh token`)},
	{night.Network, 408, 408, lazy.Regexp(`(?i)\b(econn\w+|enotfound|eai_again|etimedout|e(net|host)unreach)\b|connection (refused|reset|failed|error|closed|lost)|` +
		`(could not|couldn't|cannot|unable to|failed to) (connect|resolve)|fetch failed|error sending request|stream disconnected|socket hang up|` +
		`network (error|is unreachable)|waiting for network|request timed out|name resolution`)},
	{night.Outage, 500, 599, lazy.Regexp(`(?i)overloaded_error|(server|model|api) is overloaded|service unavailable|bad gateway|internal server error|high demand|at capacity`)},
}

var statusInText = lazy.Regexp(`(?i)\b(?:status|http|api error)(?: code)?\W{1,3}([45]\d\d)\b`)

// trouble notes an error, with its HTTP status or 0. One that says nothing keeps
// the cause and the reset time of the error before.
func (r *Reader) trouble(status int, text string) {
	t := r.classify(status, text)
	if last := r.Trouble; last != nil && t.Cause == night.AgentError && status == 0 {
		t = last
	} else if last != nil && t.Cause == last.Cause && !last.Until.IsZero() {
		t.Until = last.Until
	}
	r.Trouble = t
}

// fail notes the error with which the agent gave up.
func (r *Reader) fail(status int, text string) {
	r.say(text)
	r.trouble(status, text)
	r.Failed = true
}

func (r *Reader) classify(status int, text string) *Trouble {
	const searched = 4 << 10
	start := text[:min(len(text), searched)]
	if m := statusInText().FindStringSubmatch(start); m != nil && status == 0 {
		status, _ = strconv.Atoi(m[1]) // three digits
	}
	t := &Trouble{Cause: night.AgentError, Text: text}
	for _, sign := range signs {
		if status != 0 && sign.from <= status && status <= sign.to || sign.words().MatchString(start) {
			t.Cause = sign.cause
			break
		}
	}
	if t.Cause == night.AgentError && status == http.StatusForbidden {
		t.Cause = night.Login
	} else if t.Cause == night.RateLimit {
		t.Until = reset(start, r.Now())
	}
	return t
}

var (
	resetIn = lazy.Regexp(`(?i)(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+[ ,]*)+)`)
	span    = lazy.Regexp(`(?i)([\d.]+) ?(ms|[dhms])`)
	resetAt = lazy.Regexp(`(?i)again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)`)
	spans   = map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond}
)

// reset reads "try again in 2 hours 5 minutes" and "try again at 3:48 PM", which
// is in the local zone. It returns zero if text has neither.
func reset(text string, now time.Time) time.Time {
	if m := resetIn().FindStringSubmatch(text); m != nil {
		for _, part := range span().FindAllStringSubmatch(m[1], -1) {
			n, _ := strconv.ParseFloat(part[1], 64) // "1.2.3" counts as 0
			now = now.Add(time.Duration(min(n, 1e5) * float64(spans[strings.ToLower(part[2])])))
		}
		return now
	}
	m := resetAt().FindStringSubmatch(text)
	if m == nil {
		return time.Time{}
	}
	day := m[1] + " " + m[2]
	if m[1] == "" {
		day = now.Format("Jan 2 2006")
	}
	at, err := time.ParseInLocation("Jan 2 2006 3:04 PM", day+" "+strings.ToUpper(m[3]), now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute) // the seconds were cut off
}
