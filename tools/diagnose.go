package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	diagnostics "github.com/pgreadonly/pgreadonly/internal/diagnose"
)

var diagnose = builtin{
	name: "diagnose",
	description: "Say why the database is slow or at risk: findings, worst first, each with SQL that a person could run. " +
		"Start without a topic; a topic adds detail.",
	parameters: []mcp.ToolOption{mcp.WithString("topic", mcp.Enum(diagnostics.Topics...))},
	run: func(ctx context.Context, c *call) ([]string, error) {
		topic := strings.ToLower(strings.TrimSpace(c.args.text("topic")))
		if c.args.problem != nil {
			return nil, c.args.problem
		}
		if topic != "" && !slices.Contains(diagnostics.Topics, topic) {
			return nil, argumentError("topic", "must be left out, or be one of: "+strings.Join(diagnostics.Topics, ", "))
		}
		return c.diagnose(ctx, topic)
	},
}

// diagnoseTopic stands in for one of Toolbox's monitoring tools, and takes no arguments.
func diagnoseTopic(topic string) builtin {
	return builtin{
		description: "Diagnose " + cmp.Or(topic, "the database") + ": findings, worst first, each with SQL that a person could run.",
		run:         func(ctx context.Context, c *call) ([]string, error) { return c.diagnose(ctx, topic) },
	}
}

const (
	maxOverviewBytes = 4000
	maxTopicBytes    = 16_000
)

// diagnose answers on one topic, or with "" on all.
func (c *call) diagnose(ctx context.Context, topic string) ([]string, error) {
	report, err := diagnostics.Run(ctx, c.db, topic)
	if err != nil {
		return nil, err
	}
	maxBytes := maxTopicBytes
	if topic == "" {
		maxBytes = maxOverviewBytes
	}
	d := newDiagnosis(report, topic)
	for d.noteOmissions(report); len(encode(d)) > min(maxBytes, c.limits.MaxBytes) && d.shorten(); {
		d.noteOmissions(report)
	}
	c.record.Rows, c.record.Truncated = len(d.Findings), d.Truncated
	return []string{string(encode(d))}, nil
}
