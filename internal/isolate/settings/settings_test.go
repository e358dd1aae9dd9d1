package settings

import (
	"strings"
	"testing"
)

func TestWithoutCredentials(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a password in a URL", "url = https://me:hunter2@host/r\n", "url = https://host/r\n"},
		{"a token as the user", "url = https://hunter2@host/r\n", "url = https://host/r\n"},
		{"an at sign in a password", "index-url = https://me:a@hunter2@host/simple\n", "index-url = https://host/simple\n"},
		{"a URL in a section", "[url \"https://x:hunter2@host/\"]\n\tinsteadOf = hub:\n", "[url \"https://host/\"]\n\tinsteadOf = hub:\n"},
		{"a list of URLs", "GOPROXY=https://a:hunter2@one/go,https://b:hunter2@two/go\n", "GOPROXY=https://one/go,https://two/go\n"},
		{"a list of bare hosts", "GOPROXY=https://one,https://b:hunter2@two\n", "GOPROXY=https://one,https://two\n"},
		{"npm's tokens", "//host/:_authToken=hunter2\n_auth = hunter2\n//host/:_password=hunter2\nfund=false\n", "fund=false\n"},
		{"only a variable that is passed", "//host/:_authToken=${NPM_TOKEN}\n_auth=${OTHER}\n", "//host/:_authToken=${NPM_TOKEN}\n"},
		{"a token commented out", "# _authToken=hunter2\n# a remark\n", "# a remark\n"},
		{"Yarn's token", "npmAuthToken: hunter2\nnpmRegistryServer: https://host\n", "npmRegistryServer: https://host\n"},
		{"old Yarn's token", "\"//host/:_authToken\" \"hunter2\"\nregistry \"https://host\"\n", "registry \"https://host\"\n"},
		{"Cargo's token", "[registries.work]\ntoken = \"hunter2\"\n", "[registries.work]\n"},
		{"a header on its section's line", "[http] extraHeader = Authorization: hunter2\n\tsslVerify\n", "[http]\n\tsslVerify\n"},
		{"a continued line", "[credential]\n\thelper = !f() { \\\necho hunter2; }\n[core]\n", "[credential]\n[core]\n"},
		{"ssh's user", "url = ssh://git@host/r\nurl = git@host:r\n", "url = ssh://git@host/r\nurl = git@host:r\n"},
		{"an identity", "[user]\n\temail = me@example.com\n\tsigningKey = ABCD\n", "[user]\n\temail = me@example.com\n\tsigningKey = ABCD\n"},
		{"a scope", "@work:registry=https://host/@work/\n", "@work:registry=https://host/@work/\n"},
	} {
		if got := WithoutCredentials(c.text, "NPM_TOKEN"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzWithoutCredentials(f *testing.F) {
	f.Add("[remote \"origin\"]\n", "me", "host/r")
	f.Fuzz(func(t *testing.T, before, user, after string) {
		if strings.Contains(before+user+after, "hunter2") || strings.ContainsAny(user, "/ \t\r\n\"") {
			t.Skip()
		}
		if got := WithoutCredentials(before + "\nurl = https://" + user + ":hunter2@" + after); strings.Contains(got, "hunter2") {
			t.Errorf("the password is still in %q", got)
		}
	})
}
