// Package settings takes the credentials out of the owner's settings, so that a
// confined process can have the rest: their git identity, their registries.
//
// It works line by line, on the "key = value" and "key: value" files of git,
// npm, Yarn, pip, uv, Cargo and Go.
package settings

import (
	"slices"
	"strings"

	"agentrelay/internal/redact"
)

// WithoutCredentials returns text less the user and password of each URL, and each
// setting whose name or value looks like a secret, even if it is commented out. A
// setting may still refer, as ${NAME}, to one of the passed variables.
func WithoutCredentials(text string, passed ...string) string {
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(text) {
		line = URLsWithoutUser(line)
		if !dropping && !secret(line, passed) {
			kept.WriteString(line)
			continue
		}
		// git allows a setting on the line of its section, which later lines need.
		if header, _, ok := strings.Cut(line, "]"); ok && !dropping && strings.HasPrefix(strings.TrimSpace(header), "[") {
			kept.WriteString(redact.Redactor{}.String(header) + "]\n")
		}
		dropping = strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
	}
	return kept.String()
}

// secretKeys end the names of settings that hold a credential or fetch one.
var secretKeys = strings.Fields(`token password passwd pass secret auth authident apikey api-key api_key privatekey
	extraheader cookiefile helper askpass credential-provider :key`)

func secret(line string, passed []string) bool {
	line = strings.TrimSpace(line)
	key, value, isSetting := strings.Cut(line, "=")
	for _, separator := range []string{": ", `" "`} { // Yarn's two formats
		if before, after, ok := strings.Cut(key, separator); ok {
			key, value, isSetting = before, after, true
		}
	}
	if slices.ContainsFunc(passed, func(name string) bool { return strings.Trim(value, " \t\"'") == "${"+name+"}" }) {
		return false
	}
	key = strings.ToLower(strings.Trim(key, " \t\"'"))
	for _, ending := range secretKeys {
		if isSetting && strings.HasSuffix(key, ending) {
			return true
		}
	}
	return redact.SecretVariable("VALUE=" + line)
}

// URLsWithoutUser returns text with no user or password in its URLs. A token
// often stands where the user would, so only an ssh URL keeps its user.
func URLsWithoutUser(text string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(text, "://")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		kept.WriteString("://")
		authority := rest
		if end := strings.IndexAny(rest, "/ \t\r\n\""); end >= 0 {
			authority = rest[:end]
		}
		at := strings.LastIndexByte(authority, '@')
		if at >= 0 && (!strings.HasSuffix(before, "ssh") || strings.Contains(authority[:at], ":")) {
			rest = rest[at+1:]
		}
		text = rest
	}
}
