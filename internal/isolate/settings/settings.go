// Package settings takes the credentials out of the owner's settings, so that a
// confined process can have the rest: their git identity, their registries.
//
// It works line by line, on the "key = value" and "key: value" files of git,
// npm, Yarn, pip, uv, Cargo and Go.
package settings

import (
	"strings"

	"agentrelay/internal/redact"
)

// WithoutCredentials returns text less the user and password of each URL, and each
// setting whose name or value looks like a secret, even if it is commented out.
func WithoutCredentials(text string) string {
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(text) {
		line = URLsWithoutUser(line)
		if !dropping && !secret(line) {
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
	extraheader cookiefile helper askpass credential-provider`)

func secret(line string) bool {
	line = strings.TrimSpace(line)
	key, _, isSetting := strings.Cut(line, "=")
	if yamlKey, _, ok := strings.Cut(key, ": "); ok {
		key, isSetting = yamlKey, true
	}
	key = strings.ToLower(strings.Trim(key, " \t\"'"))
	for _, ending := range secretKeys {
		if isSetting && strings.HasSuffix(key, ending) || strings.HasSuffix(key, ":key") {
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
