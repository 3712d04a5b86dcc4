package toolfile

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// absent is the kind of a null, and of the value of a key that is not there.
const absent yaml.Kind = 0

// node is a YAML value with nothing left to resolve.
type node struct {
	kind     yaml.Kind
	label    string // what a message calls it, usually its key
	line     int
	textLine int    // where a scalar's text starts
	text     string // may hold a variable's value, so messages use written
	written  string
	unset    *variable // the first in a scalar that has no value
	plain    bool      // without quotes, so it may stand for a number or a boolean
	items    []*node
	entries  []entry
	size     int
}

type entry struct{ key, value *node }

func (n *node) present() bool { return n.kind != absent }

// as returns a copy for one place in the file, since aliases share a node.
func (n node) as(label string, line int) *node {
	n.label, n.line = label, line
	return &n
}

func (n *node) get(key string) *node {
	for _, e := range n.entries {
		if e.key.text == key {
			return e.value
		}
	}
	return &node{label: key, line: n.line}
}

func (n node) without(keys ...string) *node {
	n.entries = slices.DeleteFunc(slices.Clone(n.entries), func(e entry) bool { return slices.Contains(keys, e.key.text) })
	return &n
}

// withKindAsType renames the key that holds an object's type in the older format.
func (n *node) withKindAsType() *node {
	kind := n.get("kind")
	if !kind.present() || n.get("type").present() {
		return n
	}
	renamed := n.without("kind", "type")
	renamed.entries = append(renamed.entries, entry{&node{text: "type", written: "kind", line: kind.line}, kind})
	return renamed
}

func (r *reader) expect(n *node, kind yaml.Kind, what string) {
	if n.present() && n.kind != kind {
		r.failf(n.line, "%s must be %s", n.label, what)
	}
}

func (r *reader) entries(n *node) []entry {
	r.expect(n, yaml.MappingNode, "a map of keys and values")
	return n.entries
}

func (r *reader) list(n *node) []*node {
	r.expect(n, yaml.SequenceNode, "a list")
	var items []*node
	for _, item := range n.items {
		items = append(items, item.as("an item of "+n.label, item.line))
	}
	return items
}

func (r *reader) text(n *node) string {
	r.expect(n, yaml.ScalarNode, "a single value")
	return n.text
}

func (r *reader) required(n *node) string {
	if r.text(n) == "" {
		r.failf(n.line, "%s is missing or empty", n.label)
	}
	return n.text
}

func (r *reader) oneOf(n *node, valid ...string) string {
	if !slices.Contains(valid, r.required(n)) {
		r.failf(n.line, "%s %q is not supported; use one of: %s", n.label, n.written, strings.Join(valid, ", "))
	}
	return n.text
}

// typeOf reads the key on which an object's other keys depend.
func (r *reader) typeOf(object *node, valid ...string) string {
	r.entries(object)
	return r.oneOf(object.get("type"), valid...)
}

var booleans = map[string]bool{"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false}

// flag reads a boolean that is false when absent.
func (r *reader) flag(n *node) bool {
	value, ok := booleans[n.text]
	if n.present() && !ok {
		r.failf(n.line, "%s must be true or false", n.label)
	}
	return value
}

func (r *reader) whole(n *node, minimum, maximum int) int {
	value, err := strconv.Atoi(r.required(n))
	if err != nil || value < minimum || value > maximum {
		r.failf(n.line, "%s must be a whole number from %d to %d", n.label, minimum, maximum)
	}
	return value
}

func (r *reader) onlyKeys(n *node, valid ...string) {
	for _, e := range r.entries(n) {
		if !slices.Contains(valid, e.key.text) {
			r.failf(e.key.line, "key %q is not supported here; use one of: %s", e.key.written, strings.Join(valid, ", "))
		}
	}
}

// refuse reports Toolbox's keys that cannot be honoured, unless they ask for nothing, and returns the rest of the map.
func (r *reader) refuse(n *node, reason string, keys ...string) *node {
	for _, key := range keys {
		value := n.get(key)
		on, isFlag := booleans[value.text]
		if on || !isFlag && value.text != "" || len(value.items)+len(value.entries) > 0 {
			r.failf(value.line, "%s is not supported: %s", key, reason)
		}
	}
	return n.without(keys...)
}
