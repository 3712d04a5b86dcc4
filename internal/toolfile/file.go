// Package toolfile reads MCP Toolbox's tools.yaml into plain structs, and turns
// a tool's arguments into bind parameters by the rules that the file sets.
package toolfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

// File is a checked tools.yaml. Its lists keep the file's order, and every name that one object gives for another exists.
type File struct {
	Sources      []Source
	Tools        []Tool
	Toolsets     []Toolset
	AuthServices []AuthService
	// Skipped is what the file declares for other kinds of database.
	Skipped []Skipped
	// Description is that of the group without a name, which stands for the whole server.
	Description string
}

// Parse reads either of Toolbox's formats. Its error reads "name:LINE: cause"
// and holds neither a password nor the value of a variable.
func Parse(name string, content []byte, lookupEnv func(string) (string, bool)) (*File, error) {
	r := &reader{declared: map[identity]int{}, skipped: map[identity]bool{}}
	var objects []object
	for _, document := range r.documents(content, lookupEnv) {
		objects = append(objects, r.objects(document)...)
	}
	for _, o := range r.skipOtherSources(objects) {
		r.requireVariables(o.name, o.body)
		kinds[o.kind](r, o.name, o.body)
	}
	r.checkReferences()
	if len(r.declared) == 0 {
		// An editor empties a file before it writes it, and a reload must not take that for an edit.
		r.failf(1, "the file declares nothing; it needs at least a source")
	}
	if r.mistake != nil {
		return nil, fmt.Errorf("%s:%w", name, r.mistake)
	}
	return &r.file, nil
}

// reader keeps the first mistake and carries on with zero values, so that reading needs no check after each key.
type reader struct {
	file         File
	mistake      error
	declared     map[identity]int // to the line of the declaration
	skipped      map[identity]bool
	references   []reference
	authServices []authconfig.Service
	toolScopes   *node // some tool's scopesRequired
}

// object is one declaration, in either format.
type object struct {
	kind       string
	name, body *node
}

type identity struct{ kind, name string }

type reference struct {
	kind string
	name *node
}

const (
	kindSource      = "source"
	kindTool        = "tool"
	kindToolset     = "toolset"
	kindGroup       = "group"
	kindAuthService = "authService"
)

// kinds are the values of "kind". In the plural they are the sections of the older format.
var kinds = map[string]func(r *reader, name, body *node){
	kindSource:      (*reader).source,
	kindTool:        (*reader).tool,
	kindToolset:     (*reader).toolset,
	kindGroup:       (*reader).toolset,
	kindAuthService: (*reader).authService,
}

func (r *reader) failf(line int, format string, args ...any) {
	if r.mistake == nil {
		r.mistake = fmt.Errorf("%d: %s", line, fmt.Sprintf(format, args...))
	}
}

func (r *reader) objects(document *node) (objects []object) {
	known := slices.Sorted(maps.Keys(kinds))
	if kind := document.get("kind"); kind.present() {
		if r.requireVariables(kind); kinds[r.oneOf(kind, known...)] == nil {
			return nil
		}
		return []object{{kind.text, document.get("name"), document.without("kind", "name")}}
	}
	var sections []string
	for _, kind := range known {
		sections = append(sections, kind+"s")
	}
	r.onlyKeys(document, append(sections, "kind")...)
	for _, section := range document.entries {
		if i := slices.Index(sections, section.key.text); i >= 0 {
			for _, e := range r.entries(section.value) {
				objects = append(objects, object{known[i], e.key, e.value.withKindAsType()})
			}
		}
	}
	return objects
}

func (r *reader) declare(kind string, name *node) string {
	id := identity{kind, r.required(name)}
	if line, taken := r.declared[id]; taken {
		r.failf(name.line, "%s %q is already declared on line %d; rename one of them", kind, name.written, line)
	}
	r.declared[id] = name.line
	return id.name
}

// refer reads the name of an object that may be declared further down.
func (r *reader) refer(kind string, name *node) string {
	r.references = append(r.references, reference{kind, name})
	return r.required(name)
}

// referAll reads a list of names, less any that were skipped.
func (r *reader) referAll(kind string, list *node) []string {
	var names []string
	for _, item := range r.list(list) {
		if name := r.refer(kind, item); !slices.Contains(names, name) && !r.skipped[identity{kind, name}] {
			names = append(names, name)
		}
	}
	return names
}

func (r *reader) checkReferences() {
	for _, ref := range r.references {
		if _, ok := r.declared[identity{ref.kind, ref.name.text}]; !ok {
			r.failf(ref.name.line, "no %s is named %q; declare it or correct the name", ref.kind, ref.name.written)
		}
	}
	if r.toolScopes != nil && !slices.ContainsFunc(r.file.AuthServices, func(s AuthService) bool { return s.MCPEnabled }) {
		r.failf(r.toolScopes.line, "scopesRequired needs an authService with mcpEnabled: true, whose tokens carry the scopes")
	}
}
