package toolfile

import (
	"go.yaml.in/yaml/v3"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

// Toolset is a toolset or a group: the tools served at /mcp/NAME.
type Toolset struct {
	Name, Description string
	Tools             []string
	Line              int
}

var toolsetName = lazy.Regexp(`^[\w-]+$`)

func (r *reader) toolset(name, body *node) {
	tools := body
	if body.kind != yaml.SequenceNode {
		body = r.refuse(body, "only tools are served", "prompts", "resources", "resourceTemplates")
		// The last two are hints on how long a client may keep the list.
		r.onlyKeys(body, "tools", "description", "cacheScope", "ttlMs")
		tools = body.get("tools")
	}
	set := Toolset{Description: r.text(body.get("description")), Tools: r.referAll(kindTool, tools), Line: name.line}
	if r.text(name) == "" && len(set.Tools) == 0 {
		r.file.Description = set.Description
		return
	}
	set.Name = r.declare(kindToolset, name)
	switch {
	case !toolsetName().MatchString(set.Name):
		r.failf(name.line, "toolset %q cannot be part of a URL; use letters, digits, _ and -", name.written)
	case set.Name == "sse" || set.Name == "message":
		r.failf(name.line, "toolset %q would hide a route of the SSE transport; rename it", name.written)
	}
	r.file.Toolsets = append(r.file.Toolsets, set)
}
