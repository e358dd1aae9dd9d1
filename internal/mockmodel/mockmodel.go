// Package mockmodel is a scripted model on loopback, for driving real agents in
// tests. Only tests import it.
//
// Each request that offers tools gets the next step of the script. After the last
// step, and for side requests such as titles, the model says "done".
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A Step is one reply of the model: a call of Tool with Input, or else Text,
// which ends its turn.
type Step struct {
	Tool  string
	Input map[string]string
	Text  string
}

// A Model is a running mock.
type Model struct {
	// URL is the base URL of its API.
	URL string

	mu      sync.Mutex
	steps   []Step
	next    int
	results map[string]string // by call ID
}

// Start serves a script until the test ends.
func Start(t testing.TB, steps ...Step) *Model {
	m := &Model{steps: steps, results: map[string]string{}}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Result returns what the agent told the model about the tool call of a step,
// counted from 0. It is empty if the agent never did.
func (m *Model) Result(step int) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.results[callID(step)]
}

func callID(step int) string { return fmt.Sprintf("toolu_%04d", step) }

// advance notes the tool results in a request, and returns the step to answer with.
func (m *Model) advance(offersTools bool, results map[string]string) (step Step, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, result := range results {
		if _, seen := m.results[id]; !seen {
			m.results[id] = result
		}
	}
	if !offersTools || m.next == len(m.steps) {
		return Step{Text: "done"}, "none"
	}
	m.next++
	return m.steps[m.next-1], callID(m.next - 1)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	switch {
	case err != nil:
	case strings.HasSuffix(r.URL.Path, "/count_tokens"):
		fmt.Fprint(w, `{"input_tokens":100}`)
	case strings.HasSuffix(r.URL.Path, "/messages"):
		err = m.anthropic(w, body)
	default:
		http.NotFound(w, r)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// event sends one server-sent event, whose data is an object with this type and
// these further fields.
func event(w http.ResponseWriter, name, fields string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if fields != "" {
		fields = "," + fields
	}
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, fields)
}

func encode[T string | map[string]string](value T) string {
	text, _ := json.Marshal(value) // these types always encode
	return string(text)
}
