package tool

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/lazy"
)

func runParallel(c Call, a *Args) string {
	isSource := func(word string) bool { return strings.HasPrefix(word, ":::") }
	end := slices.IndexFunc(a.Operands, isSource)
	if end < 0 {
		end = len(a.Operands)
	}
	command := a.Operands[:end]
	if a.Has("q") {
		command = mapped(command, func(word string) string {
			return placeholders().ReplaceAllString(quoteWord(word), "'$0'")
		})
	}
	template := strings.Join(command, " ")
	if marker := a.Value("I"); marker != "" {
		template = strings.ReplaceAll(template, marker, "{}")
	}
	c.Remote = c.Remote || a.Has("S") && a.Value("S") != ":"
	if a.Has("pipe") {
		return c.Host.Shell(c, template)
	}
	jobs := c.parallelJobs(a, a.Operands[end:])
	c.Stdin = ""
	for _, job := range jobs {
		c.Host.Shell(c, fillTemplate(template, job))
	}
	return action.Unknown
}

// parallelJobs returns the combinations of the items in "::: a b :::: file".
func (c Call) parallelJobs(a *Args, words []string) [][]string {
	var sources [][]string
	fromFiles := false
	for _, word := range words {
		switch {
		case strings.HasPrefix(word, ":::"):
			sources, fromFiles = append(sources, nil), strings.HasPrefix(word, "::::")
		case fromFiles:
			c.Read(word)
			sources[len(sources)-1] = append(sources[len(sources)-1], batchLines(c.Content(word), a)...)
		default:
			sources[len(sources)-1] = append(sources[len(sources)-1], word)
		}
	}
	if len(sources) == 0 {
		sources = [][]string{batchLines(c.batchInput(a), a)}
	}
	jobs := [][]string{nil}
	for _, items := range sources {
		if items = fewer(items); len(items) == 0 {
			continue
		} else if len(jobs)*len(items) > maxRuns {
			items = []string{action.Unknown}
		}
		var longer [][]string
		for _, job := range jobs {
			for _, item := range items {
				longer = append(longer, append(slices.Clip(job), item))
			}
		}
		jobs = longer
	}
	return jobs
}

// placeholders matches {}, {.}, {/}, {//} and {/.}, each with an optional number.
var placeholders = lazy.Regexp(`\{(\d*)(\.|/|//|/\.)?\}`)

// fillTemplate returns the shell text of one job of parallel.
func fillTemplate(template string, job []string) string {
	if template == "" {
		return strings.Join(job, " ")
	}
	if !placeholders().MatchString(template) {
		template += " {}"
	}
	return fillPlaceholders(template, job, quoteWord)
}

func fillPlaceholders(template string, job []string, quote func(string) string) string {
	size := 0
	return placeholders().ReplaceAllStringFunc(template, func(placeholder string) string {
		match, items := placeholders().FindStringSubmatch(placeholder), job
		if n, _ := strconv.Atoi(match[1]); n >= 1 && n <= len(job) {
			items = job[n-1 : n]
		}
		if size > maxOutput {
			return action.Unknown
		}
		text := strings.Join(mapped(items, func(item string) string { return quote(pathPart(item, match[2])) }), " ")
		size += len(text)
		return text
	})
}

func pathPart(item, part string) string {
	switch part {
	case ".":
		return strings.TrimSuffix(item, path.Ext(item))
	case "/":
		return path.Base(item)
	case "//":
		return path.Dir(item)
	case "/.":
		return pathPart(path.Base(item), ".")
	}
	return item
}

// quoteWord always quotes, so that a placeholder in the word can be left out of the quotes.
func quoteWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func mapped(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}
