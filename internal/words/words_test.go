package words

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// bashReads returns the words that real bash finds in each text.
func bashReads(t *testing.T, texts []string) [][]string {
	t.Helper()
	var script strings.Builder
	for _, text := range texts {
		script.WriteString(`printf '%s\0' start ` + text + "\nprintf '\\1'\n")
	}
	cmd := exec.Command("bash", "--restricted")
	cmd.Dir, cmd.Env, cmd.Stdin = t.TempDir(), []string{"PATH=/nonexistent"}, strings.NewReader(script.String())
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var lists [][]string
	for _, record := range strings.Split(string(out), "\x01")[:len(texts)] {
		fields := strings.Split(record, "\x00")
		lists = append(lists, fields[1:len(fields)-1])
	}
	return lists
}

func randomText(random *rand.Rand) string {
	pieces := strings.Split("a|b|-x|=|.|/| | |  |'|'|\"|\"|''|\"\"|;|*|~|#|\\|$|(|{|!|\n|\t|é|\xff|&|>", "|")
	var text strings.Builder
	for range random.IntN(8) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestSplitAgreesWithBash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	for len(texts) < 5000 {
		text := randomText(random)
		if _, plain := Split(text); plain {
			texts = append(texts, text)
		}
	}
	for i, want := range bashReads(t, texts) {
		if got, _ := Split(texts[i]); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, bash has %q", texts[i], got, want)
		}
	}
}

func TestBashReadsBackWhatIsJoined(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var commands [][]string
	var texts []string
	for range 2000 {
		argv := []string{randomText(random), randomText(random)}
		commands, texts = append(commands, argv), append(texts, Join(argv))
	}
	for i, got := range bashReads(t, texts) {
		if !slices.Equal(got, commands[i]) {
			t.Fatalf("%q: bash has %q", commands[i], got)
		}
	}
}
