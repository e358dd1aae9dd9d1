// Package mockmodel is a scripted model on loopback, for driving real agents in
// tests. It speaks Anthropic's Messages, OpenAI's Responses and Gemini's API. Only
// tests import it.
//
// Each request that offers tools gets the next step of the script. After the last
// step, and for side requests such as titles, the model says "done".
//
// An [Agent] is the recipe that points one real agent at the mock.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Step is one reply of the model: a Failure, or a call of Tool, or else Text,
// which ends its turn.
type Step struct {
	Tool string
	// Input is the call's arguments. Raw stands in for it: JSON, or the text of a
	// freeform call if Freeform is set.
	Input    map[string]string
	Raw      string
	Freeform bool

	Text    string
	Failure *Failure
	// Before, if set, runs before the reply is sent, while the agent waits for it.
	Before func()
}

// A Failure is an error of the API.
type Failure struct {
	Status int
	Body   string
	Header http.Header
	// Repeat is how many more requests get it, for an agent that retries. -1 is all.
	Repeat int
}

func (s Step) arguments() string {
	if s.Raw != "" {
		return s.Raw
	}
	return encode(s.Input)
}

// A Model is a running mock.
type Model struct {
	// URL is the base URL of its API.
	URL string

	mu       sync.Mutex
	steps    []Step
	next     int
	repeated int
	results  map[string]string // by call ID
	requests []Request
}

// A Request is one that offered tools, as the agent sent it.
type Request struct {
	Header http.Header
	Body   string
}

// Start serves a script until the test ends.
func Start(t testing.TB, steps ...Step) *Model {
	m := &Model{steps: steps, results: map[string]string{}}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Result returns, as JSON, what the agent told the model about the tool call of a
// step, counted from 0. It is empty if the agent never did.
func (m *Model) Result(step int) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.results[callID(step)]
}

// Requests returns the requests so far that the script answered, or would have.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Told reports whether the model was ever sent text, which must need no escape in JSON.
func (m *Model) Told(text string) bool {
	return slices.ContainsFunc(m.Requests(), func(r Request) bool { return strings.Contains(r.Body, text) })
}

func callID(step int) string { return fmt.Sprintf("toolu_%04d", step) }

// A protocol is one API's half of the mock.
type protocol interface {
	// read returns whether a request offers tools, and its tool results by call ID.
	read(body []byte) (offersTools bool, results map[string]string, err error)
	reply(w http.ResponseWriter, step Step, id string)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var api protocol
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/count_tokens"), strings.HasSuffix(path, ":countTokens"):
		fmt.Fprint(w, `{"input_tokens":100,"totalTokens":100}`)
		return
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/messages"):
		api = &anthropic{}
	case strings.HasSuffix(path, "/responses"):
		api = responses{}
	case strings.HasSuffix(path, "enerateContent"):
		api = gemini{stream: strings.HasSuffix(path, ":streamGenerateContent")}
	}
	if api == nil {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body) // a part of one does not decode
	offersTools, results, err := api.read(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	step, id := Step{Text: "done"}, "none"
	if offersTools {
		step, id = m.advance(Request{r.Header, string(body)}, results)
	}
	if step.Before != nil {
		step.Before()
	}
	if step.Failure == nil {
		api.reply(w, step, id)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), step.Failure.Header)
	w.WriteHeader(step.Failure.Status)
	fmt.Fprint(w, step.Failure.Body)
}

// advance notes a request and its tool results, and returns the step to answer with.
func (m *Model) advance(request Request, results map[string]string) (step Step, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	maps.Copy(results, m.results) // an agent may shorten an old result
	m.results = results
	if m.next == len(m.steps) {
		return Step{Text: "done"}, "none"
	}
	step, id = m.steps[m.next], callID(m.next)
	if step.Failure != nil && step.Failure.Repeat != m.repeated {
		m.repeated++
	} else {
		m.next, m.repeated = m.next+1, 0
	}
	return step, id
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
