package toolfile

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxExpandedSize stops aliases of aliases from growing a small file without bound.
const (
	maxExpandedSize = 32 << 20
	nodeSize        = 100
)

// resolver turns the library's nodes into ours, each once however many aliases it has.
type resolver struct {
	*reader
	variables variables
	resolved  map[*yaml.Node]*node // nil while a node's children are being resolved
}

func (t resolver) resolve(y *yaml.Node) *node {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	n, seen := t.resolved[y]
	if seen && n == nil {
		t.failf(y.Line, "an anchor contains an alias of itself")
	}
	if t.mistake != nil {
		return &node{}
	}
	if seen {
		return n
	}
	t.resolved[y] = nil
	n = &node{kind: y.Kind, line: y.Line, textLine: y.Line, size: nodeSize}
	if !strings.HasPrefix(y.ShortTag(), "!!") {
		t.failf(y.Line, "YAML tags are not supported; put a value that starts with ! in quotes")
	}
	switch y.Kind {
	case yaml.ScalarNode:
		t.scalar(n, y)
	case yaml.SequenceNode:
		for _, child := range y.Content {
			item := t.resolve(child)
			n.items = append(n.items, item)
			n.size += item.size
		}
	case yaml.MappingNode:
		t.mapping(n, y)
	}
	if n.size > maxExpandedSize {
		t.failf(y.Line, "the file takes over %d MiB once its aliases are expanded", maxExpandedSize>>20)
	}
	t.resolved[y] = n
	return n
}

func (t resolver) scalar(n *node, y *yaml.Node) {
	n.text, n.written, n.unset = t.variables.expand(y.Value)
	if strings.Contains(n.text, "\x00") {
		t.failf(y.Line, "a value holds a NUL character, which PostgreSQL cannot take")
	}
	n.size += len(n.text)
	n.plain = y.Style == 0
	if y.ShortTag() == "!!null" || n.plain && n.text == "" {
		n.kind, n.text = absent, ""
	}
	if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		n.textLine++
	}
}

func (t resolver) mapping(n *node, y *yaml.Node) {
	var merged []*node
	lines := map[string]int{}
	for i := 0; i < len(y.Content); i += 2 {
		key, value := t.resolve(y.Content[i]).as("a key", y.Content[i].Line), t.resolve(y.Content[i+1])
		n.size += key.size + value.size
		if y.Content[i].ShortTag() == "!!merge" {
			if value.kind == yaml.SequenceNode {
				merged = append(merged, value.items...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		value = value.as(key.written, key.line)
		if y.Style&yaml.FlowStyle != 0 && !value.present() {
			// In {password: a,b} the rest of the password is a key without a value.
			key.written = "..."
		}
		if line, taken := lines[t.required(key)]; taken {
			t.failf(key.line, "key %q is already set on line %d", key.written, line)
		}
		lines[key.text] = key.line
		n.entries = append(n.entries, entry{key, value})
	}
	if n.size > maxExpandedSize {
		return
	}
	for _, other := range merged {
		for _, e := range t.entries(other.as("what << merges", y.Line)) {
			if _, taken := lines[e.key.text]; !taken {
				lines[e.key.text] = e.key.line
				n.entries = append(n.entries, e)
			}
		}
	}
}
