// Package yamltree reads YAML into a tree that keeps each value's line and
// spelling. It is the one place that imports the YAML library, whose own decoder
// drops too much in silence: tags, null items and later documents.
package yamltree

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"
)

// A Node is a value in a document. An alias reads as the value that it names. The
// zero Node is null.
type Node struct {
	// Line is where the value, or the alias, starts.
	Line int
	yaml yaml.Node
}

func wrap(n *yaml.Node) Node {
	if n.Kind == yaml.AliasNode {
		return Node{n.Line, *n.Alias}
	}
	return Node{n.Line, *n}
}

// A Document is one of a file's documents, which starts at Line.
type Document struct {
	Line int
	Root Node
}

// An Error is a fault in the syntax. Line is 0 if the library names none.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return "line " + strconv.Itoa(e.Line) + ": " + e.Cause }

// Parse reads every document of a text in UTF-8, or in UTF-16 with a byte order
// mark. Its errors are of type [*Error].
func Parse(text []byte) ([]Document, error) {
	var documents []Document
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var n yaml.Node
		if err := stream.Decode(&n); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			return nil, &Error{line, parts[2]}
		}
		documents = append(documents, Document{n.Line, wrap(n.Content[0])})
	}
}

// IsNull reports whether the value is missing, empty, "~" or "null".
func (n Node) IsNull() bool { return n.yaml.Kind == 0 || n.yaml.Tag == "!!null" }

// IsScalar reports whether the value is a single one.
func (n Node) IsScalar() bool { return n.yaml.Kind == yaml.ScalarNode }

// IsList reports whether the value is a sequence.
func (n Node) IsList() bool { return n.yaml.Kind == yaml.SequenceNode }

// IsMapping reports whether the value is made of keys and values.
func (n Node) IsMapping() bool { return n.yaml.Kind == yaml.MappingNode }

// IsQuoted reports whether the value is written in quotes.
func (n Node) IsQuoted() bool {
	return n.yaml.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}

// Text returns a scalar as it was written, less its quotes, and "" for any other value.
func (n Node) Text() string { return n.yaml.Value }

// Tag returns the tag that was written before the value, or "".
func (n Node) Tag() string {
	if n.yaml.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return n.yaml.Tag
}

// Items returns the items of a list, or else the value itself as a list of one.
func (n Node) Items() []Node {
	if !n.IsList() {
		return []Node{n}
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = wrap(item)
	}
	return items
}

// Pairs yields a mapping's keys and values as written, and nothing for any other value.
func (n Node) Pairs() iter.Seq2[Node, Node] {
	return func(yield func(Node, Node) bool) {
		if !n.IsMapping() {
			return
		}
		for pair := range slices.Chunk(n.yaml.Content, 2) {
			if !yield(wrap(pair[0]), wrap(pair[1])) {
				return
			}
		}
	}
}

// Get returns a mapping's value for key, which may come through a "<<" merge.
func (n Node) Get(key string) Node {
	const mostMerged = 64 // a mapping can merge itself
	for queue, i := []Node{n}, 0; i < min(len(queue), mostMerged); i++ {
		for name, value := range queue[i].Pairs() {
			if name.Text() == key {
				return value
			} else if name.Text() == "<<" {
				queue = append(queue, value.Items()...)
			}
		}
	}
	return Node{}
}
