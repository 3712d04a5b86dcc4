package toolfile

import (
	"bytes"
	"errors"
	"io"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/textfile"
)

// documents parses the file and resolves its aliases, merge keys and variables.
func (r *reader) documents(content []byte, lookupEnv func(string) (string, bool)) []*node {
	decoded, err := textfile.Read(bytes.NewReader(content))
	if err != nil {
		r.failf(1, "%v; save the file as UTF-8", err)
		return nil
	}
	text, variables := markVariables(decoded, lookupEnv)
	parsed, err := parseYAML(text)
	if err != nil {
		r.failf(syntaxErrorLine(text, err), "invalid YAML: %s", syntaxErrorCause(err))
		return nil
	}
	tree := resolver{reader: r, variables: variables, resolved: map[*yaml.Node]*node{}}
	all := tree.resolve(&yaml.Node{Kind: yaml.SequenceNode, Line: 1, Content: parsed})
	if r.mistake != nil {
		return nil
	}
	var documents []*node
	for _, document := range all.items {
		documents = append(documents, document.as("a document", document.line))
	}
	return documents
}

func parseYAML(text string) ([]*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var documents []*yaml.Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

// syntaxErrorLine finds how many lines it takes to get the same error. The
// library's own number is often missing, or that of the enclosing block.
func syntaxErrorLine(text string, whole error) int {
	lines := strings.SplitAfter(text, "\n")
	return sort.Search(len(lines), func(count int) bool {
		// The spaces keep a broken character at the end from reading as one that was cut short.
		_, err := parseYAML(strings.Join(lines[:count], "") + "   ")
		return err != nil && err.Error() == whole.Error()
	})
}

var syntaxErrorPrefix = lazy.Regexp(`^yaml: (line \d+: )?`)

func syntaxErrorCause(err error) string {
	cause := syntaxErrorPrefix().ReplaceAllString(err.Error(), "")
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		// The library quotes the name, which may be a password that starts with a star.
		return "an alias has no anchor; put a value that starts with * in quotes"
	case strings.Contains(cause, "UTF-8"):
		return cause + "; save the file as UTF-8"
	case strings.Contains(cause, "cannot start any token"):
		return cause + "; indent with spaces, not tabs, and put a value that starts with @, % or ` in quotes"
	case strings.HasPrefix(cause, "mapping values"):
		return cause + "; check the indentation and the ordinary space after each key, and put a value that holds a colon in quotes"
	}
	return cause
}
