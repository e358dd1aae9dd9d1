package tool

import (
	"net/url"
	"strings"
	"testing"

	"agentrelay/classify/action"
	"agentrelay/internal/hosts"
)

const sampleOptions = "r,recursive f,force o,output= color=? pair== n,dry-run:dry"

func showArgs(a *Args) string {
	var parts []string
	for _, o := range a.Opts {
		parts = append(parts, strings.TrimSuffix(o.Name+"="+o.Value, "="))
	}
	parts = append(append(parts, "|"), a.Operands...)
	for i, set := range []bool{a.Help, a.Dry, a.Unsure} {
		if set {
			parts = append(parts, []string{"(help)", "(dry)", "(unsure)"}[i])
		}
	}
	return strings.Join(parts, " ")
}

func TestOptionsAreReadAsGetoptReadsThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		style       Style
		words, want string
	}{
		{0, "-rfo x a", "r f o=x | a"},
		{0, "-rox a", "r o=x | a"},
		{0, "a --rec --out x b", "r o=x | a b"},
		{0, "-o --help", "o=--help |"},
		{0, "a -- -r --help", "| a -r --help"},
		{0, "--color a --color=b", "color color=b | a"},
		{0, "--pair k v a", "pair=v | a"},
		{0, "--other=1 -z -", "other=1 z | -"},
		{0, "--help", "help | (help)"},
		{0, "-n", "n | (dry)"},
		{0, "-n --dry-run=false", "n n=false |"},
		{0, "-r" + action.Unknown, "r | (unsure)"},
		{0, "-o", "o |"},
		{InOrder, "-r a -f", "r | a -f"},
		{Exact, "--rec -o=x", "rec o=x |"},
		{SingleDash, "-force -output x -rf", "f o=x rf |"},
		{Raw, "-r --help", "| -r --help"},
	} {
		if got := showArgs(Options(sampleOptions, c.style)(strings.Fields(c.words))); got != c.want {
			t.Errorf("%q in style %d: got %q, want %q", c.words, c.style, got, c.want)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("-rfo x --col=a --pair k -- b", uint8(0))
	f.Fuzz(func(t *testing.T, line string, style uint8) {
		words := strings.Split(line, " ")
		a := Options(sampleOptions, Style(style))(words)
		for _, operand := range a.Operands {
			if !strings.Contains(line, operand) || len(a.Operands) > len(words) {
				t.Errorf("%q has the operands %q", words, a.Operands)
			}
		}
	})
}

func TestParseURL(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]Address{
		"example.com":               {Host: "example.com"},
		"HTTPS://u:p@Example.com./": {"https", "example.com", 443, "/"},
		"localhost:3000/a?b=c://d":  {"", "localhost", 3000, "/a?b=c://d"},
		"http://[::1]:8080":         {"http", "::1", 8080, ""},
		"http://0177.1":             {"http", "127.0.0.1", 80, ""},
		"http://%65vil.test#@a":     {"http", "evil.test", 80, "#@a"},
		"git+ssh://git@code.test/a": {"ssh", "code.test", 22, "/a"},
		"file:///etc/a%20b":         {Scheme: "file", Path: "/etc/a b"},
	} {
		if got := ParseURL(text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

// FuzzParseURL holds the host of a well-formed URL to what net/url finds.
func FuzzParseURL(f *testing.F) {
	f.Add("u:p@example.com:8443/a?b#c")
	f.Fuzz(func(t *testing.T, rest string) {
		ParseRemote(rest)
		got := ParseURL("https://" + rest)
		u, err := url.Parse("https://" + rest)
		if err != nil || u.Hostname() == "" || strings.Trim(u.Host, letters+".-") != "" {
			return
		}
		if want := hosts.Normal(u.Hostname()); got.Host != want {
			t.Errorf("%q: got %q, want %q", rest, got.Host, want)
		}
	})
}
