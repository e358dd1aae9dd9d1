package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"agentrelay/internal/ui"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// A page is a report, and what only its HTML needs.
type page struct {
	*Report
	Timeline *timeline
	Policy   string
	Style    template.CSS
	Script   template.JS
}

// HTML writes the report as one page. Its policy lets it load nothing, and run
// no style or script but its own.
func (r *Report) HTML(w io.Writer) error {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"line": ui.Safe, "lines": ui.SafeLines, "brief": ui.Brief, "phrases": phrases, "patch": patchRuns,
		"clock": clock, "length": length, "count": count, "number": number, "tone": toneOf,
		"legend": func() string { return legend },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = layout.Execute(out, page{
		Report: r, Timeline: newTimeline(r), Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", hashSource(pageStyle), hashSource(pageScript)),
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A piece is a run of text with one look.
type piece struct{ Class, Text string }

// phrases splits one line of text at the backticks that quote a command.
func phrases(text string) (pieces []piece) {
	parts := strings.Split(ui.Safe(text), "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return []piece{{Text: ui.Safe(text)}}
	}
	for i, part := range parts {
		pieces = append(pieces, piece{Class: []string{"", "code"}[i%2], Text: part})
	}
	return pieces
}

// patchRuns groups the lines of a patch by what they are.
func patchRuns(patch string) (pieces []piece) {
	classes := map[byte]string{'+': "add", '-': "del", '@': "hunk"}
	patch = ui.SafeLines(patch)
	start, end := 0, 0
	for line := range strings.Lines(patch) {
		if end += len(line); end == len(patch) || classes[patch[end]] != classes[line[0]] {
			pieces, start = append(pieces, piece{Class: classes[line[0]], Text: patch[start:end]}), end
		}
	}
	return pieces
}
