package toolfile

import (
	"fmt"
	"strings"
	"testing"
)

const generic = "authServices:\n  a: {kind: generic, audience: x, authorizationServer: 'https://a', "

var mistakes = []struct{ content, want string }{
	{"a: 1\nb: 2\n  c: 3\n", "3: invalid YAML"},
	{"tools:\n  a:\n    kind: x\n    source: y\n   description: z\n", "5: invalid YAML"},
	{"a: 1\nb: caf\xe9\nc: 1", "2: invalid YAML: invalid trailing UTF-8 octet; save the file as UTF-8"},
	{"a: 1\npassword: *" + secret, "2: invalid YAML: an alias has no anchor"},
	{"a: 1\npassword: !" + secret, "2: YAML tags are not supported"},
	{"sources:\n  db: {kind: postgres, password: a," + secret + "}", `2: key "..." is not supported`},
	{"a: &a [*a]", "1: an anchor contains an alias of itself"},
	{"a: \"\\0\"", "1: a value holds a NUL"},
	{"# nothing\n", "1: the file declares nothing"},
	{"tools:\n\tq: 1", "2: invalid YAML: found character that cannot start any token; indent with spaces"},
	{"- a", "1: a document must be a map"},
	{"tool: {}", `1: key "tool" is not supported here; use one of: authServices, groups, sources, tools, toolsets, kind`},
	{"kind: prompt\nname: p", `1: kind "prompt" is not supported`},
	{"kind: source\ntype: postgres", "1: name is missing"},
	{"tools:\n  a: 1\n  a: 2", `3: key "a" is already set on line 2`},
	{oneSource + "---\n" + oneSource, `3: source "db" is already declared on line 1`},
	{"groups: \n  g:\n    description: |\n      one\n      ${NOT_SET}", "5: environment variable NOT_SET is not set"},
	{"kind: ${NOT_SET}", "1: environment variable NOT_SET is not set"},
	{oneSource + "---\nsources: {b: {kind: ${NOT_SET}}}", "3: environment variable NOT_SET is not set"},
	{"sources:\n  a: &a {kind: redis, host: ${NOT_SET}}\n  b: {<<: *a, kind: postgres}", "2: environment variable NOT_SET is not set"},
	{oneSource + "---\nsources: {db: {kind: redis}}", `3: source "db" is already declared on line 1`},
	{"sources:\n  db: {host: h}", "2: type is missing"},
	{"sources:\n  db:\n    kind: ${PASSWORD}", `2: nothing is left to serve: only sources of type postgres are supported, and db is "${PASSWORD}"`},
	{"sources:\n  db:\n    kind: postgres\n    ${PASSWORD}: 1", `4: key "${PASSWORD}" is not supported`},
	{strings.Replace(oneSource, "port: 1", "port: ${PASSWORD}", 1), "1: port must be a whole number from 1 to 65535"},
	{strings.Replace(oneSource, "host: h", "host: ${EMPTY}", 1), "1: host is missing"},
	{strings.Replace(oneSource, "port: 1", "port: 1, queryParams: ${PASSWORD}", 1), "1: queryParams must be a map"},
	{"tools:\n  q: {kind: mysql-sql}", `2: kind "mysql-sql" is not supported; use one of: postgres-sql,`},
	{"tools:\n  a b: {kind: postgres-list-schemas}", `2: tool name "a b" must be`},
	{"tools:\n  q: {kind: postgres-list-schemas, source: ${PASSWORD}}", `2: no source is named "${PASSWORD}"`},
	{"tools:\n  q: {kind: postgres-execute-sql, statement: x}", `2: key "statement" is not supported`},
	{withTool("templateParameters: [{name: t}]"), "2: templateParameters is not supported: it splices"},
	{withTool("authRequired: [b]"), `2: no authService is named "b"`},
	{withTool("authRequired: a"), "2: authRequired must be a list"},
	{withTool("authRequired: [${EMPTY}]"), "2: an item of authRequired is missing"},
	{withTool("scopesRequired: [read]"), "2: scopesRequired needs an authService with mcpEnabled"},
	{withTool("parameters: [&p {name: v, type: string, description: d}, *p]"), `2: parameter "v" is declared twice`},
	{withParameter("type: date"), `2: type "date" is not supported`},
	{withParameter("type: string, minValue: 1"), `2: key "minValue" is not supported`},
	{withParameter("type: string, required: no"), "2: required must be true or false"},
	{withParameter("type: string, secure: true"), "2: secure is not supported"},
	{withParameter("type: string, embeddedBy: m"), "2: embeddedBy is not supported"},
	{withParameter("type: string, authServices: [{name: a}]"), "2: field is missing"},
	{withParameter("type: string, authServices: [{name: b, field: f}]"), `2: no authService is named "b"`},
	{withParameter("type: string, valueFromParam: v"), "2: valueFromParam must name another"},
	{
		withParameter("type: string, authServices: [{name: a, field: f}]}, {name: w, type: string, description: d, valueFromParam: v"),
		"2: valueFromParam would let the caller supply a claim",
	},
	{withParameter("type: integer, default: ${PASSWORD}"), "2: default must be a number"},
	{withParameter("type: float, maxValue: 1e999999999"), "2: maxValue must be a number"},
	{withParameter("type: array"), "2: an array needs items"},
	{withParameter(arrayOf("string") + ", excludedValues: [a]"), "2: an item of excludedValues must be an array"},
	{withParameter(arrayOf("string, authServices: [{name: a, field: f}]")), "2: authServices belongs on the array"},
	{withParameter("type: map, valueType: map"), `2: valueType "map" is not supported`},
	{"toolsets:\n  s: [q]", `2: no tool is named "q"`},
	{"toolsets:\n  a/b: []", `2: toolset "a/b" cannot be part of a URL`},
	{"toolsets:\n  sse: []", `2: toolset "sse" would hide a route`},
	{"toolsets: {s: []}\ngroups: {s: {}}", `2: toolset "s" is already declared`},
	{"groups:\n  s: {prompts: [p]}", "2: prompts is not supported"},
	{generic + "mcpEnabled: true, introspectionEndpoint: 'https://a/i'}", "2: introspectionEndpoint is not supported"},
	{generic + "scopesRequired: [read]}", `2: authService "a": scopesRequired needs mcpEnabled`},
	{generic + "mcpEnabled: yes}", "2: mcpEnabled must be true or false"},
	{generic + "mcpEnabled: true, scopesRequired: [a b]}", "2: an item of scopesRequired must be one scope"},
	{generic + "mcpEnabled: true}\n  b: {kind: google, clientId: c, mcpEnabled: true}", `3: authService "b": only one may`},
	{"authServices:\n  a: {kind: generic, audience: x, authorizationServer: ${PASSWORD}}", `2: authService "a": issuer: it must be a full URL`},
	{"authServices:\n  a: {kind: google}", "2: clientId is missing"},
	{"authServices:\n  a: {kind: google, clientId: c, audience: x}", "2: audience needs mcpEnabled"},
	{"authServices:\n  a b: {kind: google, clientId: c}", `2: authService "a b": the name cannot name an HTTP header`},
}

func TestMistakes(t *testing.T) {
	for _, m := range mistakes {
		_, err := Parse("tools.yaml", []byte(m.content), environment)
		if err == nil || !strings.HasPrefix(err.Error(), "tools.yaml:"+m.want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s\ngot  %v\nwant %s", m.content, err, m.want)
		}
	}
}

func TestAliasesCannotGrowWithoutBound(t *testing.T) {
	var content strings.Builder
	content.WriteString("a0: &a0 x\n")
	for i := range 80 {
		fmt.Fprintf(&content, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if _, err := Parse("f", []byte(content.String()), environment); err == nil || !strings.Contains(err.Error(), "aliases are expanded") {
		t.Errorf("got %v", err)
	}
}
