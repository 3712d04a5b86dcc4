package toolfile

import (
	"fmt"
	"slices"
	"strings"
)

// Skipped is a source that is not PostgreSQL, or a tool on one.
type Skipped struct {
	// Kind is "source" or "tool". Name and Type are as the file writes them.
	Kind, Name, Type string
	Line             int
}

// skipOtherSources leaves those objects unread, so that their keys and variables may be anything.
func (r *reader) skipOtherSources(objects []object) (kept []object) {
	for _, o := range objects {
		if typ := o.body.get("type"); o.kind == kindSource && typ.text != "" && typ.text != typePostgres && typ.unset == nil {
			r.skipped[identity{kindSource, o.name.text}] = true
		}
	}
	for _, o := range objects {
		if o.kind == kindTool && r.skipped[identity{kindSource, o.body.get("source").text}] {
			r.skipped[identity{kindTool, o.name.text}] = true
		}
		if !r.skipped[identity{o.kind, o.name.text}] {
			kept = append(kept, o)
			continue
		}
		r.declare(o.kind, o.name)
		r.file.Skipped = append(r.file.Skipped, Skipped{o.kind, o.name.written, o.body.get("type").written, o.name.line})
	}
	if len(r.file.Skipped) > 0 && !slices.ContainsFunc(kept, func(o object) bool { return o.kind == kindSource }) {
		r.failNothingLeft()
	}
	return kept
}

func (r *reader) failNothingLeft() {
	var sources []string
	for _, s := range r.file.Skipped {
		if s.Kind == kindSource {
			sources = append(sources, fmt.Sprintf("%s is %q", s.Name, s.Type))
		}
	}
	r.failf(r.file.Skipped[0].Line, "nothing is left to serve: only sources of type %s are supported, and %s", typePostgres, strings.Join(sources, ", "))
}
