package toolfile

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pgreadonly/pgreadonly/internal/param"
)

const (
	typeString  = "string"
	typeInteger = "integer"
	typeFloat   = "float"
	typeBoolean = "boolean"
	typeArray   = "array"
	typeMap     = "map"
	typeAny     = "" // the values of a map without a valueType
)

// Parameter is one placeholder of a statement.
type Parameter struct {
	Name string
	// Argument is the key to read in a call's arguments: Name, unless valueFromParam gives another.
	Argument string
	// Claims, if any, fill the parameter in place of an argument. The first whose service verified the caller counts.
	Claims []ClaimSource

	typ, description  string
	required          bool
	fallback          any // the default
	allowed, excluded []choice
	minimum, maximum  *bound
	quotes            string     // the pair that "escape" puts round a string
	element           *Parameter // an array's items or a map's values
}

var keysOfType = map[string][]string{
	typeString:  {"escape"},
	typeInteger: {"minValue", "maxValue"},
	typeFloat:   {"minValue", "maxValue"},
	typeBoolean: nil,
	typeArray:   {"items"},
	typeMap:     {"valueType"},
}

var escapes = map[string]string{"single-quotes": `''`, "double-quotes": `""`, "backticks": "``", "square-brackets": "[]"}

func (r *reader) parameters(n *node) []Parameter {
	var parameters []Parameter
	items, named := r.list(n), map[string]Parameter{}
	for _, item := range items {
		p := r.parameter(item)
		if _, taken := named[p.Name]; taken {
			r.failf(item.line, "parameter %q is declared twice; rename one of them", item.get("name").written)
		}
		parameters, named[p.Name] = append(parameters, p), p
	}
	for i, p := range parameters {
		from := items[i].get("valueFromParam")
		if r.text(from) == "" {
			continue
		}
		origin, ok := named[from.text]
		if !ok || from.text == p.Name {
			r.failf(from.line, "valueFromParam must name another parameter of this tool")
		}
		if len(p.Claims)+len(origin.Claims) > 0 {
			r.failf(from.line, "valueFromParam would let the caller supply a claim; give each parameter its own authServices")
		}
		// A copy is whatever the caller sent, or else NULL.
		parameters[i].Argument, parameters[i].required, parameters[i].fallback = from.text, false, nil
	}
	return parameters
}

func (r *reader) parameter(n *node) Parameter {
	n = r.refuse(n.withKindAsType(), "no embedding model is ever called; pass the vector as a string", "embeddedBy")
	n = r.refuse(n, "fill the parameter from a verified token with authServices", "secure")
	p := Parameter{typ: r.typeOf(n, slices.Sorted(maps.Keys(keysOfType))...)}
	r.onlyKeys(n, append([]string{
		"name", "type", "description", "required", "default", "allowedValues", "excludedValues", "authServices", "valueFromParam",
	}, keysOfType[p.typ]...)...)
	p.Name = r.required(n.get("name"))
	p.Argument = p.Name
	p.Claims = r.claims(n.get("authServices"))
	p.description = r.required(n.get("description"))
	p.required = !n.get("required").present() || r.flag(n.get("required"))
	p.element = r.element(p.typ, n)
	if escape := n.get("escape"); escape.present() {
		p.quotes = escapes[r.oneOf(escape, slices.Sorted(maps.Keys(escapes))...)]
	}
	p.minimum, p.maximum = r.bound(n.get("minValue")), r.bound(n.get("maxValue"))
	p.allowed = r.choices(p, n.get("allowedValues"), wholeValue)
	p.excluded = r.choices(p, n.get("excludedValues"), anywhere)
	if fallback := n.get("default"); fallback.present() {
		p.fallback = r.value(p, fallback)
	}
	return p
}

func (r *reader) element(typ string, n *node) *Parameter {
	var element Parameter
	if items := n.get("items"); typ == typeArray {
		if !items.present() {
			r.failf(n.line, "an array needs items, with a name, a type and a description")
		}
		if element = r.parameter(items); len(element.Claims) > 0 {
			r.failf(items.get("authServices").line, "authServices belongs on the array, not on its items")
		}
	}
	if valueType := n.get("valueType"); r.text(valueType) != "" {
		element.typ = r.oneOf(valueType, typeString, typeInteger, typeFloat, typeBoolean)
	}
	return &element
}

// value reads something that the file gives as a value of p.
func (r *reader) value(p Parameter, n *node) any {
	if r.mistake != nil {
		return nil
	}
	value, err := p.convert(p.literal(n))
	if err != nil {
		r.failf(n.line, "%s %v", n.label, err)
	}
	return value
}

// literal gives a node the form that the same value has when it arrives as JSON.
func (p Parameter) literal(n *node) any {
	var element Parameter
	if p.element != nil {
		element = *p.element
	}
	switch n.kind {
	case absent:
		return nil
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range n.items {
			items = append(items, element.literal(item))
		}
		return items
	case yaml.MappingNode:
		values := map[string]any{}
		for _, e := range n.entries {
			values[e.key.text] = element.literal(e.value)
		}
		return values
	}
	if n.plain && p.typ != typeString {
		if value, ok := booleans[n.text]; ok {
			return value
		}
		if number, ok := yamlNumber(n.text); ok {
			return number
		}
	}
	return n.text
}

// yamlNumber also reads the forms that JSON lacks, such as 1_000, 0x1F and .5.
// A leading zero means octal, as it does to Toolbox.
func yamlNumber(text string) (json.Number, bool) {
	if integer, ok := new(big.Int).SetString(text, 0); ok {
		return json.Number(integer.String()), true
	}
	number, err := param.Number(strings.ReplaceAll(text, "_", ""))
	return number, err == nil && !strings.HasPrefix(text, "_")
}
