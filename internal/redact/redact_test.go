package redact

import (
	"strings"
	"testing"
)

func TestShapesAreMasked(t *testing.T) {
	// Built from parts, so that no scanner takes them for real.
	body := strings.Repeat("a1B2", 9)
	for text, secret := range map[string]string{
		"echo ghp_" + body:                                           body,
		"echo github_pat_11A_" + body:                                body,
		"echo sk-ant-api03-" + body:                                  body,
		"echo xoxb-1234-" + body:                                     body,
		"echo npm_" + body:                                           body,
		"echo AKIA" + strings.Repeat("Q7", 8):                        "Q7Q7",
		"echo eyJ" + body + ".eyJ" + body + "." + body:               body,
		"-----BEGIN RSA PRIVATE" + " KEY-----\n" + body + "\n":       body,
		"git clone https://me:hunter22@example.com/a":                "hunter22",
		"psql postgres://me:p@ss-word@db/app":                        "ss-word",
		"redis-cli -u redis://:hunter22@cache":                       "hunter22",
		"git clone https://" + body + "@example.com/a":               body,
		`curl -H 'Authorization: Basic aHVudGVyMjI=' localhost`:      "aHVudGVyMjI",
		`curl -H "x-api-key:hunter22" localhost`:                     "hunter22",
		"curl -su me:hunter22 localhost":                             "hunter22",
		"curl --user 'me:hunter22' localhost":                        "hunter22",
		"curl localhost/?a=1&access_token=hunter22&b=2":              "hunter22",
		"curl --data password=hunter22 localhost":                    "hunter22",
		`curl -d '{"user":"me","apiKey": "hunter22"}' localhost`:     "hunter22",
		"DB_PASSWORD='two words' make":                               "words",
		`sh -c 'API_KEY='\''hunter22'\'' make'`:                      "hunter22",
		"export PGPASSWORD=hunter22; psql":                           "hunter22",
		"tool --token hunter22":                                      "hunter22",
		"mysql -u root -phunter22 app":                               "hunter22",
		"git -c 'http.extraHeader=Authorization: Bearer hunter22' x": "hunter22",
	} {
		if got := New().String(text); strings.Contains(got, secret) || !strings.Contains(got, Mask) {
			t.Errorf("%s\n became %s", text, got)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"git commit --author=Owner -m 'Rotate the token store'",
		"ssh://git@example.com:2222/a.git",
		"TOKEN_FILE=/run/t API_KEY=$OTHER KEYBOARD=us make",
		"npm_config_update_notifier=false npm test",
		"git checkout task-runner-with-a-very-long-name",
		"--- PASS: TestToken (0.00s)",
		"docker login --password-stdin --username me",
		"mkdir -p out && sort -u a:b",
	} {
		if got := New().String(text); got != text {
			t.Errorf("%s\n became %s", text, got)
		}
	}
}

func TestSecretVariables(t *testing.T) {
	env := []string{"MY_TOKEN=plain-value", "SHORT_KEY=1", "PWD=/some/folder", "DATABASE_URL=pg://me:hunter22@db/app", "TLS_KEY=first line\nsecond line"}
	got := FromEnv(env).String("plain-value 1 /some/folder hunter22 second line")
	if want := Mask + " 1 /some/folder " + Mask + " " + Mask; got != want {
		t.Errorf("got %q", got)
	}
	for entry, secret := range map[string]bool{
		"GH_TOKEN=x": true, "AWS_SECRET_ACCESS_KEY=x": true, "MYSQL_PWD=x": true, "npm_config__authToken=x": true, env[3]: true,
		"SSH_AUTH_SOCK=x": false, "GIT_AUTHOR_NAME=x": false, "GIT_CONFIG_KEY_0=x": false, "PATH=/bin": false, "OLDPWD=/": false, "MAX_TOKENS=5": false,
	} {
		if SecretVariable(entry) != secret {
			t.Errorf("%s: want %v", entry, secret)
		}
	}
}

func TestClipNeverShowsPartOfASecret(t *testing.T) {
	r := New("correct horse battery")
	text := "one correct horse battery two https://me:hunter22@example.com ghp_" + strings.Repeat("Z", 36)
	for limit := range len(text) {
		got := r.Clip(text, limit)
		for _, part := range []string{"corr", "horse", "hunt", "ZZ"} {
			if strings.Contains(got, part) {
				t.Fatalf("limit %d: %q", limit, got)
			}
		}
	}
}

func FuzzString(f *testing.F) {
	f.Add(`A_KEY="x" --token y`, "z")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "\x01planted\x02"
		if got := New(secret).String(before + secret + after); strings.Contains(got, secret) {
			t.Errorf("got %q", got)
		}
	})
}
