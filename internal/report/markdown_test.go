package report

import (
	"html"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay/internal/gate"
	"agentrelay/internal/rig"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

var markup = []string{
	"`", "``", "```", strings.Repeat("`", 90), "~~~", "*", "**", "_", "~~", "#", "#12", "GH-12", "@owner", "a@example.com", "www.example.com",
	"https://example.com", "[a](b)", "![a](b)", "[a]: b", "[^1]", "[ ]", "<b>", "</details>", "<!--", "&amp;", "|", "---", "-", "+", ">", "1.", "1)",
	`\`, "$", "$1", ":tada:", "word", "(", ")", `"`, ".", ",", ":", " ", " ", "    ", "\n", "\n\n", "\r", "\t", "\x1b[2J", "\xff",
}

// reportWith returns a report with text in each place that others' text can reach.
func reportWith(text string) *Report {
	facts := []Fact{{Label: "Fact", Basis: Recorded, Text: text}, {Label: "Command", Text: text, Command: true}}
	return &Report{
		Sitting: Sitting{Title: text}, Headline: "Headline", Facts: facts, Notes: facts, Hosts: []string{text},
		Attention: []Finding{{Basis: Recorded, Text: "Refused " + text, Literal: text, Details: []string{text}}},
		Units:     []*Unit{{Number: 1, Name: text, State: unit.Failed, Facts: facts, Gates: []Gate{{Results: []gate.Result{{Excerpt: text}}}}}},
	}
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	tag         = regexp.MustCompile(`<[^>]*>`)
	// forgeActsOn is what a forge links or expands, outside code.
	forgeActsOn = regexp.MustCompile(`[@#]|GH-\d|:\w+:|www\.|://`)
)

// GitHub's own parser must find the same structure whatever the text, and all of the text.
func TestMarkdownKeepsTextAsText(t *testing.T) {
	parser := rig.Need(t, "cmark-gfm")
	render := func(markdown string) string {
		cmd := exec.Command(parser, "--unsafe", "-e", "autolink", "-e", "table", "-e", "strikethrough", "-e", "tasklist", "-e", "footnotes")
		cmd.Stdin = strings.NewReader(markdown)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	structure := func(page string) string {
		return strings.Join(tag.FindAllString(codeElement.ReplaceAllString(page, ""), -1), "")
	}
	want := structure(render(reportWith("plain").Markdown()))
	check := func(t rapid.TB, text string) {
		page := render(reportWith(text).Markdown())
		outsideCode := html.UnescapeString(tag.ReplaceAllString(codeElement.ReplaceAllString(page, " "), " "))
		if structure(page) != want || forgeActsOn.MatchString(outsideCode) || strings.ContainsAny(page, "\x1b\r") {
			t.Fatalf("%q acts as markup:\n%s", text, page)
		}
		bare := strings.NewReplacer("`", "", " ", "")
		if shown := html.UnescapeString(tag.ReplaceAllString(page, "")); ui.Safe(text) == text &&
			!strings.Contains(bare.Replace(shown), "Fact:"+bare.Replace(text)+"(recorded)") {
			t.Fatalf("%q is not shown whole:\n%s", text, page)
		}
	}
	for _, text := range markup {
		check(t, text)
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(markup), 1, 12).Draw(t, "pieces"), ""))
	})
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	r := reportWith(strings.Repeat("long text ", 100))
	for range 500 {
		r.Attention, r.Units, r.Notes = append(r.Attention, r.Attention[0]), append(r.Units, r.Units[0]), append(r.Notes, r.Notes[0])
	}
	if text := r.Markdown(); len(text) > 65536 || strings.Count(text, "Left out for length") != 3 {
		t.Errorf("%d bytes, ending in %s", len(text), text[len(text)-300:])
	}
}
