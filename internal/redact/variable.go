package redact

import (
	"slices"
	"strings"
)

// SecretName reports whether a variable's name looks like a secret's.
func SecretName(name string) bool {
	if name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	secret, last := false, ""
	for word := range strings.FieldsFuncSeq(strings.ToUpper(name), func(r rune) bool { return r < 'A' || r > 'Z' }) {
		secret, last = secret || secretWord(word), word
	}
	return secret && !slices.Contains(aboutWords, last)
}

// aboutWords end the name of something about a secret, as in TOKEN_FILE.
var aboutWords = []string{"FILE", "PATH", "DIR", "SOCK", "HELPER", "TYPE", "MODE", "TIMEOUT", "TTL", "ENABLED"}

// secretEndings end a word of a secret's name, as in PGPASSWORD.
var secretEndings = []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS", "SECRETKEY", "ACCESSKEY", "PRIVATEKEY"}

// secretWord is asked about each word of each variable, for every exec in a run.
func secretWord(word string) bool {
	switch word { // whole words only, as in API_KEY but not KEYBOARD
	case "KEY", "PASS", "PWD", "AUTH", "PAT", "DSN", "COOKIE", "WEBHOOK", "BEARER", "JWT", "CREDS", "SECRETS", "AUTHORIZATION":
		return true
	}
	for _, ending := range secretEndings {
		if start := len(word) - len(ending); start >= 0 && word[start] == ending[0] && word[start:] == ending {
			return true
		}
	}
	return false
}

// SecretVariable reports whether a NAME=VALUE entry looks like a secret, by its
// name or because its value holds a token or a URL with a password.
func SecretVariable(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	return SecretName(name) || holdsCredential(value)
}

// AsSecret renames a NAME=VALUE entry, so that [Values] takes it for a secret.
func AsSecret(entry string) string {
	_, value, _ := strings.Cut(entry, "=")
	return "SECRET=" + value
}

// Values returns the secrets in env, a list of NAME=VALUE entries.
func Values(env []string) []string {
	var values []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if SecretName(name) {
			values = append(values, value)
		} else if strings.Contains(value, "@") {
			for _, match := range urlPassword.regexp().FindAllStringSubmatch(value, -1) {
				values = append(values, match[2])
			}
		}
	}
	return values
}
