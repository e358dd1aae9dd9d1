package redact

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay/internal/lazy"
)

// A shape is a pattern whose first group is kept and whose second is the secret.
type shape struct {
	// clues are lower-case strings, one of which is in any match. They spare
	// most text the pattern, and most programs its compilation.
	clues  []string
	regexp func() *regexp.Regexp
}

func newShape(pattern string, clues ...string) shape {
	return shape{clues, lazy.Regexp(pattern)}
}

func (s shape) likelyIn(lower string) bool {
	return slices.ContainsFunc(s.clues, func(clue string) bool { return strings.Contains(lower, clue) })
}

// value matches a quoted or bare value, also inside shell quoting.
const value = `(?:'\\''[^']*|'[^']*|\\?"[^"]*|[^\s'"&;|]+)`

var (
	urlPassword = newShape(`(://[^\s/:@'"]*:)([^\s/'"]+)(@)`, "@")

	// credentials are secrets wherever they stand.
	credentials = []shape{
		urlPassword,
		newShape(`(https?://)([\w.~%-]{20,})(@)`, "@"),
		newShape(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(.*?)(-----END|$)`, "private key"),
		newShape(`\b()((?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|dop_v1_|shpat_|pypi-AgE|ya29\.|AIza)[\w-]*[A-Za-z0-9-]{20,}[\w-]*|(?:github_pat_|glpat-|AIza)[\w-]{20,})`,
			"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "hf_", "dop_v1_", "shpat_", "pypi-age", "ya29.", "aiza"),
		newShape(`(^|[^\w-])(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|xox[abeprs]-[\w-]{10,})`, "sk-", "k_live_", "k_test_", "xox"),
		newShape(`\b()((?:AKIA|ASIA)[A-Z0-9]{16})\b`, "akia", "asia"),
		newShape(`\b()(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`, "eyj"),
		newShape(`(hooks\.slack\.com/services/|discord\.com/api/webhooks/)([\w/-]+)`, "hooks"),
	}

	// labelled are secrets because of what precedes them.
	labelled = []shape{
		newShape(`(?i)((?:authorization|cookie|api-?key|-token)\\?["']?\s*:\s*\\?["']?)([^\r\n'"]+)`, "authorization", "cookie", "api-key", "apikey", "-token"),
		newShape(`(?i)(\bbearer\s+)([\w.~+/=-]{8,})`, "bearer"),
		newShape(`(\b(?:curl|wget)\b.*?\s(?:-[a-zA-Z]*[uU]\s*|--(?:proxy-)?user[=\s]\s*)['"\\]*[^\s:'"]*:)([^\s'"]+)`, "curl", "wget"),
		newShape(`(\b(?:mysql\w*|mariadb)\b[^|;&\n]*?\s-p|\bsshpass\s+-p\s*|\blogin\b[^|;&\n]*?\s-p\s+)(`+value+`)`, "mysql", "mariadb", "sshpass", "login"),
	}

	// assignments are secrets if the name in their first group is a secret's.
	assignments = newShape(`(--[\w-]+ +|[\w.-]+(?:\\?["']\s*:\s*|=| = )|\b[A-Z_]{5,}: +)(`+value+`)`,
		"key", "token", "secret", "pass", "pwd", "auth", "cred", "pat=", "dsn", "cookie", "webhook", "jwt")
)

func holdsCredential(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(credentials, func(s shape) bool { return s.likelyIn(lower) && s.regexp().MatchString(text) })
}

func maskShapes(text string) string {
	lower := strings.ToLower(text)
	for _, shapes := range [][]shape{credentials, labelled} {
		for _, s := range shapes {
			if s.likelyIn(lower) {
				text = s.regexp().ReplaceAllString(text, "${1}"+Mask+"${3}")
			}
		}
	}
	if assignments.likelyIn(lower) {
		text = maskAssignments(text)
	}
	return text
}

func maskAssignments(text string) string {
	var out strings.Builder
	for {
		at := assignments.regexp().FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + text
		}
		label, start, end := text[at[2]:at[3]], at[4], at[5]
		secret := strings.TrimLeft(text[start:end], `'"\`)
		// A value that is no secret may hold one, as in --data password=x.
		if !SecretName(strings.TrimRight(label, `=: "'\`)) || secret == "" || secret[0] == '$' || strings.HasPrefix(secret, "--") {
			out.WriteString(text[:start])
			text = text[start:]
			continue
		}
		out.WriteString(text[:end-len(secret)] + Mask)
		text = text[end:]
	}
}
