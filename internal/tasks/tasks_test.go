package tasks

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var lists = []struct {
	name, text string
	want       []string
}{
	{"bullets", "- [ ] a\n* [ ] b\n+ [ ] c\n• [ ] d", []string{"a", "b", "c", "d"}},
	{"numbers", "1. [ ] a\n2) [ ] b\n10. [ ] c\n- 4. [ ] d", []string{"a", "b", "c", "d"}},
	{"sloppy boxes", "- [] a\n-[ ] b\n- [  ]c\n[ ] d\n- \\[ \\] e\n☐ f\n-\u00a0[\u00a0]\u00a0g", []string{"a", "b", "c", "d", "e", "f", "g"}},
	{"no-break spaces", "- [ ]\u00a0a\n##\u00a0Next\n-\u3000[ ] b", []string{"a", "b"}},
	{"closed", "- [x] a\n  more\n- [X] b\n- [ x ] c\n- [-] d\n✅ e\n- [/] f", []string{"f"}},
	{"line ends", "\ufeff- [ ] a\r\n  more\r\n- [ ] b\r- [ ] c", []string{"a\n  more", "b", "c"}},
	{"indented text", "- [ ] a\n\n  more\n\t- step\n\nProse.\n- [ ] b", []string{"a\n\n  more\n\t- step", "b"}},
	{"wrapped line", "- [ ] a\nwrapped\n## Next\n- [ ] b\n---\n", []string{"a\nwrapped", "b"}},
	{"steps", "- [ ] a\n  - [ ] one\n  - [x] two\n - [ ] b", []string{"a\n  - [ ] one\n  - [x] two", "b"}},
	{"under a closed item", "- [x] a\n  - [ ] b\n  - [ ] c\n- group\n  - [ ] d", []string{"b", "c", "d"}},
	{"all indented", "    - [ ] a\n    - [ ] b", []string{"a", "b"}},
	{"quoted", "> - [ ] a\n> - [ ] b", []string{"a", "b"}},
	{"fences", "```md\n- [ ] no\n```\n- [ ] a\n```\n- [ ] code\n\n# too\n```\n- [ ] b", []string{"a\n```\n- [ ] code\n\n# too\n```", "b"}},
	{"comments", "<!--\n- [ ] no\n-->\n<!-- - [ ] no -->\n- [ ] a", []string{"a"}},
	{"headings as items", "## [ ] a\n## [x] b", []string{"a"}},
	{"styled", "- **[ ] a**\n\x1b[31m- [ ] b\x1b[0m", []string{"a**", "b"}},
	{"empty box", "- [ ] a\n- [ ]\n", []string{"a"}},
	{"nothing left", "- [x] a", nil},
	{"no checklist", "# Plan\n- one\n- [x](https://x.test)\n[]string is a type\n", []string{"# Plan\n- one\n- [x](https://x.test)\n[]string is a type"}},
}

func TestParse(t *testing.T) {
	for _, c := range lists {
		list, err := Parse([]byte(c.text))
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		var got []string
		for _, task := range list.Tasks {
			got = append(got, task.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTasksKeepTheirSurroundings(t *testing.T) {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"# Release\n\nUse tabs.\n\n## API\n- [ ] Fix   é\n  soon\n\n## Web\n- Forms\n  - [ ] Fix it too\n\nLeave db/ alone.\n")
	list, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	want := []Task{{"Fix é", "Fix   é\n  soon", "Release > API"}, {"Fix it too", "Fix it too", "Release > Web > Forms"}}
	if !slices.Equal(list.Tasks, want) || list.Background != "# Release\n\nUse tabs.\n\n## API\n## Web\n- Forms\nLeave db/ alone." {
		t.Errorf("got %q, with the background %q", list.Tasks, list.Background)
	}
}

func TestStrayBoxesAreNamed(t *testing.T) {
	list, err := Parse([]byte("Write `[ ]` for a task.\n| [ ] | b |\nTODO: [ ] c\n- [ ] a, with x[ ] in it"))
	if err != nil || len(list.Tasks) != 1 || !slices.Equal(list.Strays, []int{2, 3}) {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestBadListsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                           "empty",
		"- [ ] a\n- [ ] caf\xe9":        "line 2 is not UTF-8",
		"- [ ] a\x00":                   "UTF-8",
		"- [ ] a\n\n```\n- [ ] b":       "line 3",
		strings.Repeat("[ ] a\n", 1001): "over 1000 tasks",
		strings.Repeat("a ", maxText):   "too much for a prompt",
		strings.Repeat("a ", maxFile):   "split it",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range lists {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, task := range list.Tasks {
			if task.Text == "" || task.Title == "" || strings.ContainsAny(task.Title, "\r\n") || !utf8.ValidString(task.Title+task.Text+task.Under) {
				t.Errorf("unusable task %q", task)
			}
		}
		if utf8.ValidString(text) && !strings.Contains(text, "\r") {
			windows, err := Parse([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
			if err != nil || !slices.Equal(windows.Tasks, list.Tasks) {
				t.Errorf("with CRLF it reads otherwise: %v", err)
			}
		}
	})
}
