package exact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"agentrelay/internal/repo"
)

type embedded struct{ Inner string }

type sample struct {
	embedded
	Text  string
	List  []string
	ByKey map[string][]string
	Next  *sample
	Path  repo.Path
	Bytes []byte
	Time  time.Time
}

func sampleOf(s string) *sample {
	return &sample{
		embedded{s}, s, []string{s, ""}, map[string][]string{s: {s}}, &sample{Text: s, List: []string{}},
		repo.Path(s), []byte(s + "."), time.Unix(1, 0).UTC(),
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, s := range []string{"", "plain", "caf\xe9", "\x00", "\x00ff", "a\x00", "\ufffd", `\ufffd\u0000`, "\xed\xa0\x80é\xc3"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		given, got := sampleOf(s), new(sample)
		data, err := Marshal(given)
		if err == nil {
			err = Unmarshal(data, got)
		}
		if want := sampleOf(s); err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(given, want) {
			t.Fatalf("%s gave %#v and left %#v: %v", data, got, given, err)
		}
		if plain, _ := json.Marshal(given); utf8.ValidString(s) && !strings.Contains(s, "\x00") && string(plain) != string(data) {
			t.Fatalf("got %s, want plain JSON %s", data, plain)
		}
	})
}
