package report

import (
	"cmp"
	"fmt"
	"strings"

	"agentrelay/internal/lazy"
	"agentrelay/internal/ui"
)

// markdownLimit keeps a report within the 65,536 characters of a pull request.
const markdownLimit = 60_000

// Markdown lays the report out for a pull request.
func (r *Report) Markdown() string {
	var doc strings.Builder
	fmt.Fprintf(&doc, "## AgentRelay: %s\n\n**%s.**\n\n", prose(ui.Clip(r.Title, 120)), r.Headline)
	if r.NeedsAttention() {
		doc.WriteString("### Needs your attention\n\n")
	} else {
		doc.WriteString("Nothing needs your attention.\n")
	}
	fill(&doc, markdownLimit/2, r.Attention, "finding", markdownFinding)
	doc.WriteString("\n### Overview\n\n")
	fill(&doc, markdownLimit*5/8, r.Facts, "line", markdownFact)
	fill(&doc, markdownLimit*7/8, r.Units, "unit", markdownUnit)
	doc.WriteString("\n### Network and notes\n\n")
	fill(&doc, markdownLimit, append([]Fact{r.HostsFact()}, r.Notes...), "line", markdownFact)
	fmt.Fprintf(&doc, "\n<sub>%s</sub>\n", legend)
	return doc.String()
}

// fill adds whole items while the document stays within limit, then counts the rest.
func fill[T Finding | Fact | *Unit](doc *strings.Builder, limit int, items []T, noun string, render func(T) string) {
	for i, item := range items {
		text := render(item)
		if doc.Len()+len(text) > limit {
			fmt.Fprintf(doc, "\nLeft out for length: %s. `agentrelay report` has them.\n", count(len(items)-i, noun))
			return
		}
		doc.WriteString(text)
	}
}

func markdownFinding(f Finding) string {
	text := "- " + prose(f.Text)
	if f.Literal != "" {
		text += " " + code(f.Literal)
	}
	text += markdownMark(f.Basis) + "\n"
	for _, detail := range f.Details {
		text += "  - " + prose(detail) + "\n"
	}
	return text
}

func markdownFact(f Fact) string {
	if f.Command {
		return fmt.Sprintf("- **%s:** %s\n", f.Label, code(f.Text))
	}
	return fmt.Sprintf("- **%s:** %s%s\n", f.Label, prose(f.Text), markdownMark(f.Basis))
}

func markdownUnit(u *Unit) string {
	text := fmt.Sprintf("\n### %d. %s\n\n- **State:** %s%s\n", u.Number, prose(u.Name), u.Status(), markdownMark(u.Basis))
	for _, f := range u.Facts {
		text += markdownFact(f)
	}
	if len(u.Gates) == 0 {
		return text
	}
	for _, result := range u.Gates[len(u.Gates)-1].Results {
		if result.Excerpt != "" {
			text += "\n<details><summary>Failing output</summary>\n\n" + fenced(abridge(result.Excerpt, 2000)) + "\n</details>\n"
		}
	}
	return text
}

func markdownMark(basis Basis) string {
	if basis == "" {
		return ""
	}
	return " _(" + string(basis) + ")_"
}

var (
	// token is a phrase in backticks with its punctuation, or else a word.
	token = lazy.Regexp("`([^`]+)`([.,;:]?)(?: |$)|[^ ]+")
	// plainWord means nothing to Markdown or to a forge: it is no markup, link,
	// address, mention, reference to an issue, or emoji.
	plainWord = lazy.Regexp(`^[("]*(?:\pL+(?:['-]\pL+)*|[+$-]?\d+(?:[.,:]\d+)*\pL*|[0-9a-f]+)[)"]*[.,;:]?$`)
	// blockStart is how a plain word would still open a list.
	blockStart = lazy.Regexp(`^(\d+)([.)](?: |$))`)
	backticks  = lazy.Regexp("`+")
)

// prose returns text as one line of Markdown that shows it and does nothing else.
// A backslash would not stop a forge from acting on @name or #1, so each word that
// is not plain becomes code.
func prose(text string) string {
	var parts []string
	for _, m := range token().FindAllStringSubmatch(ui.Safe(text), -1) {
		word := strings.TrimRight(m[0], ",;:")
		switch {
		case m[1] != "":
			parts = append(parts, code(m[1])+m[2])
		case plainWord().MatchString(m[0]):
			parts = append(parts, strings.ReplaceAll(m[0], "$", `\$`))
		case word == "":
			parts = append(parts, code(m[0]))
		default:
			parts = append(parts, code(word)+m[0][len(word):])
		}
	}
	if parts == nil {
		return code(text) // an empty item would make a heading of the line above
	}
	return blockStart().ReplaceAllString(strings.Join(parts, " "), `$1\$2`)
}

// code returns text as a code span that it can't close.
func code(text string) string {
	text = splitRuns(ui.Safe(cmp.Or(text, " ")))
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// fenced returns text as a code block that it can't close.
func fenced(text string) string {
	text = splitRuns(strings.TrimRight(ui.SafeLines(text), "\n"))
	ticks := fence(text, 3)
	return ticks + "text\n" + text + "\n" + ticks + "\n"
}

// fence returns more backticks than text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// splitRuns puts spaces into very long runs of backticks. GitHub's parser takes no
// more than 80 for a delimiter.
func splitRuns(text string) string {
	long := strings.Repeat("`", 32)
	return strings.ReplaceAll(text, long, long+" ")
}
