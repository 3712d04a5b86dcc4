package toolfile

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	secret    = "hunter2"
	oneSource = "sources: {db: {kind: postgres, host: h, port: 1, database: d, user: u}}\n"
	oneIssuer = "authServices: {a: {kind: google, clientId: c}}\n"
)

func environment(name string) (string, bool) {
	value, ok := map[string]string{"PORT": "5433", "PASSWORD": secret, "EMPTY": "", "YES": "true", "KEY": "sslmode"}[name]
	return value, ok
}

func mustParse(t *testing.T, content string) *File {
	t.Helper()
	file, err := Parse("tools.yaml", []byte(content), environment)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// withTool and withParameter put what they are given on line 2.
func withTool(keys string) string {
	return oneSource + "tools: {q: {kind: postgres-sql, source: db, description: d, statement: SELECT 1, " + keys + "}}\n" + oneIssuer
}

func withParameter(keys string) string {
	return withTool("parameters: [{name: v, description: d, " + keys + "}]")
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSections(t *testing.T) {
	file := mustParse(t, sample(t, "sections"))
	equal(t, file.Toolsets, []Toolset{{Name: "sales", Tools: []string{"orders", "schemas"}, Line: 34}})
	equal(t, file.AuthServices, []AuthService{{Name: "staff", Type: AuthGoogle, Issuer: "https://accounts.google.com", Audience: "shop.example.com"}})
	equal(t, file.Tools[1], Tool{Name: "schemas", Type: TypeListSchemas, Source: "shop", Line: 30})
	orders := file.Tools[0]
	equal(t, []int{orders.Line, orders.StatementLine}, []int{9, 28})
	equal(t, strings.Split(orders.Statement, "\n")[1], "FROM public.orders")
	equal(t, orders.Parameters[0].Claims, []ClaimSource{{"staff", "email"}})
	equal(t, orders.Parameters[7].Argument, "limit")
}

func TestDocuments(t *testing.T) {
	file := mustParse(t, sample(t, "documents"))
	equal(t, file.Description, "The shop.")
	equal(t, file.Toolsets, []Toolset{{Name: "sales", Description: "What was sold.", Tools: []string{"count"}, Line: 2}})
	equal(t, file.AuthServices, []AuthService{{
		Name: "login", Type: AuthGeneric, Issuer: "https://login.example.com", Audience: "shop", MCPEnabled: true, Scopes: []string{"read"},
	}})
	equal(t, file.Tools, []Tool{{
		Name: "count", Type: TypeSQL, Source: "shop", Description: "Counts the café's orders.",
		Statement: "SELECT count(*) FROM orders", Scopes: []string{"orders.read"}, Line: 7, StatementLine: 14,
	}})
}

// The expected JSON is what Toolbox 1.12.0 declares for the same file.
func TestDeclaration(t *testing.T) {
	tools := mustParse(t, sample(t, "sections")).Tools
	var got, want any
	if err := json.Unmarshal(tools[0].InputSchema(), &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(`{"type": "object", "required": ["email", "prices"], "properties": {
		"email": {"type": "string", "description": "Who asks."},
		"limit": {"type": "integer", "description": "How many.", "default": 16},
		"rate": {"type": "number", "description": "A rate.", "default": 2.5},
		"paid": {"type": "boolean", "description": "Paid only."},
		"tags": {"type": "array", "description": "Tags.", "default": [], "items": {"type": "string", "description": "A tag."}},
		"filter": {"type": "object", "description": "A filter.", "default": {"size": 1, "name": "1", "open": true}, "additionalProperties": true},
		"prices": {"type": "object", "description": "Prices.", "additionalProperties": {"type": "float"}}}}`), &want); err != nil {
		t.Fatal(err)
	}
	equal(t, got, want)
	equal(t, toJSON(tools[0].Meta()), `{"toolbox/authInvoke":["staff"],"toolbox/authParam":{"email":["staff"]}}`)
	equal(t, string(Tool{}.InputSchema()), `{"properties":{},"required":[],"type":"object"}`)
	equal(t, tools[1].Meta() == nil, true)
}

func TestEncodings(t *testing.T) {
	text := sample(t, "sections")
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{windows, "\ufeff" + windows, utf16} {
		equal(t, mustParse(t, content), mustParse(t, text))
	}
}

func TestAliasesAndMerges(t *testing.T) {
	file := mustParse(t, oneSource+`tools:
  a: &a {kind: postgres-sql, source: db, description: &text first, statement: SELECT 1}
  b: &b {statement: SELECT 2, <<: *a}
  c: {<<: [*b, *a], description: third}
  d: *b
toolsets: {s: {tools: [a, a], description: *text}}`)
	var got []string
	for _, tool := range file.Tools {
		got = append(got, fmt.Sprint(tool.Line, " ", tool.Description, " ", tool.Statement))
	}
	equal(t, got, []string{"3 first SELECT 1", "4 first SELECT 2", "5 third SELECT 2", "6 first SELECT 2"})
	equal(t, file.Toolsets, []Toolset{{Name: "s", Description: "first", Tools: []string{"a"}, Line: 7}})
}

func TestOtherKindsOfSourceAreSkippedWithTheirTools(t *testing.T) {
	file := mustParse(t, `toolsets: {mixed: [cached, here], none: [cached]}
tools:
  cached: {kind: redis, source: cache, commands: [[GET, "${NOT_SET}"]], authRequired: [nobody]}
  here: {kind: postgres-list-locks, source: db}
`+oneSource+`---
kind: source
name: cache
type: redis
${NOT_SET}: ${NOT_SET}`)
	equal(t, file.Skipped, []Skipped{{"tool", "cached", "redis", 3}, {"source", "cache", "redis", 8}})
	equal(t, file.Toolsets, []Toolset{{Name: "mixed", Tools: []string{"here"}, Line: 1}, {Name: "none", Line: 1}})
	equal(t, []int{len(file.Sources), len(file.Tools)}, []int{1, 1})
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f, "sections"), "3")
	f.Add(sample(f, "documents"), "null")
	f.Add(withParameter("type: map, default: {a: [${PASSWORD}]}, allowedValues: [{a: ${PASSWORD}}]"), `{"a":[1e9]}`)
	for _, m := range mistakes {
		f.Add(m.content, `["a"]`)
	}
	form := regexp.MustCompile(`^f:[1-9]\d*: \S`)
	f.Fuzz(func(t *testing.T, content, argument string) {
		checkSecret := func(err error) {
			if err != nil && strings.Contains(err.Error(), "only-in-the-environment") {
				t.Errorf("a variable's value is in %q", err)
			}
		}
		file, err := Parse("f", []byte(content), func(name string) (string, bool) {
			if name == "PASSWORD" {
				return "only-in-the-environment!", true
			}
			return environment(name)
		})
		if checkSecret(err); err != nil {
			if !form.MatchString(err.Error()) {
				t.Errorf("no line in %q", err)
			}
			return
		}
		for _, tool := range file.Tools {
			if !json.Valid(tool.InputSchema()) {
				t.Errorf("invalid schema %q", tool.InputSchema())
			}
			for _, p := range tool.Parameters {
				bound, err := p.Bind([]byte(argument))
				// A parameter's name is public wherever it came from.
				if !strings.Contains(p.Name+p.Argument, "only-in") {
					checkSecret(err)
				}
				if strings.Contains(string(bound), "\x00") {
					t.Errorf("a NUL is in %q", bound)
				}
			}
		}
	})
}
