package toolfile

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/param"
)

// bound is a minValue or a maxValue.
type bound struct {
	value   *big.Rat
	written string
}

// choice is an entry of allowedValues or excludedValues. It matches its own value, and whatever its patterns do.
type choice struct {
	patterns []*regexp.Regexp
	value    any
	written  string
}

func (r *reader) bound(n *node) *bound {
	if !n.present() {
		return nil
	}
	number, _ := r.value(Parameter{typ: typeFloat}, n).(json.Number)
	return &bound{param.Exact(number), n.written}
}

// anywhere is how Toolbox reads every pattern.
func anywhere(pattern string) string { return pattern }

// anchored matches a pattern that starts with ^, or ends with a $ that is not escaped.
var anchored = lazy.Regexp(`^\^|(^|[^\\])(\\\\)*\$$`)

// wholeValue keeps "red" from allowing "bored". A pattern with an anchor of its own is taken at its word.
func wholeValue(pattern string) string {
	if anchored().MatchString(pattern) {
		return pattern
	}
	return "^(?:" + pattern + ")$"
}

func (r *reader) choices(p Parameter, n *node, extent func(pattern string) string) []choice {
	var choices []choice
	for _, item := range r.list(n) {
		c := choice{written: item.sketch()}
		// An unquoted 5 or true is not text.
		if text, isText := (Parameter{}).literal(item).(string); isText && p.typ != typeArray && p.typ != typeMap {
			c.patterns = patternsOf(text, extent)
			if value, err := p.convert(text); err == nil {
				c.value = value
			}
		} else {
			c.value = r.value(p, item)
		}
		choices = append(choices, c)
	}
	return choices
}

// patternsOf reads text letter for letter, as "Sci-Fi (old)" is meant, and also as a regular expression if it is one.
func patternsOf(text string, extent func(pattern string) string) (patterns []*regexp.Regexp) {
	if text == "" {
		return nil // It would be found in every value.
	}
	for _, source := range []string{regexp.QuoteMeta(text), text} {
		_, invalid := regexp.Compile(source) // The brackets round a whole value could make a)(b valid.
		if pattern, err := regexp.Compile(extent(source)); invalid == nil && err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// sketch writes a value for a message, with the names of variables in place of their values.
func (n *node) sketch() string {
	var parts []string
	for _, item := range n.items {
		parts = append(parts, item.sketch())
	}
	for _, e := range n.entries {
		parts = append(parts, e.key.written+": "+e.value.sketch())
	}
	switch n.kind {
	case yaml.SequenceNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.MappingNode:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if n.plain {
		return n.written
	}
	return `"` + n.written + `"`
}

// check applies the file's limits to a converted value.
func (p Parameter) check(value any) error {
	if len(p.allowed) > 0 && !slices.ContainsFunc(p.allowed, func(c choice) bool { return p.matches(c, value) }) {
		var written []string
		for _, c := range p.allowed {
			written = append(written, c.written)
		}
		return fmt.Errorf("must match one of: %s", strings.Join(written, ", "))
	}
	for _, c := range p.excluded {
		// A double precision column would round a near miss to the excluded value.
		if p.matches(c, value) || p.typ == typeFloat && rounded(value) == rounded(c.value) {
			return fmt.Errorf("must not match %s", c.written)
		}
	}
	switch value := value.(type) {
	case json.Number:
		if p.minimum != nil && param.Exact(value).Cmp(p.minimum.value) < 0 {
			return fmt.Errorf("must be at least %s", p.minimum.written)
		}
		if p.maximum != nil && param.Exact(value).Cmp(p.maximum.value) > 0 {
			return fmt.Errorf("must be at most %s", p.maximum.written)
		}
	case []any:
		for i, item := range value {
			if err := p.element.check(item); err != nil {
				return fmt.Errorf("item %d %w", i+1, err)
			}
		}
	}
	return nil
}

func (p Parameter) matches(c choice, value any) bool {
	return reflect.DeepEqual(c.value, value) || slices.ContainsFunc(c.patterns, func(pattern *regexp.Regexp) bool {
		if p.typ == typeFloat {
			return pattern.MatchString(rounded(value))
		}
		return pattern.MatchString(fmt.Sprint(value))
	})
}

// rounded spells a number as Toolbox does for its patterns, and is empty for anything else. It is never what gets bound.
func rounded(value any) string {
	number, ok := value.(json.Number)
	if !ok {
		return ""
	}
	nearest, _ := strconv.ParseFloat(string(number), 64)
	return fmt.Sprint(nearest)
}
