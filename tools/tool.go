// Package tools defines what a model sees: the five tools, named queries, and the wording of results and errors.
package tools

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Limits bound every result.
type Limits struct{ MaxRows, MaxBytes int }

// envelopeBytes is kept free for a reply's fixed keys and its note.
const envelopeBytes = 400

func (l Limits) layout() db.Layout {
	return db.Layout{MaxRows: l.MaxRows, MaxBytes: l.MaxBytes, Reserve: envelopeBytes}
}

// Kit makes tools that share limits and a log.
type Kit struct {
	Limits
	Recorder *telemetry.Recorder
	// Diagnostics adds diagnose to the built-in tools.
	Diagnostics bool
}

// handler answers a call with the text of each block of the result.
type handler func(context.Context, *call) ([]string, error)

// call is what a handler works with.
type call struct {
	args   arguments
	limits Limits
	caller auth.Caller
	// db and catalog reach the source that the call is on.
	db      *db.Session
	catalog catalog.Catalog
	// sources is set instead where a tool that spans sources was given none of them.
	sources []*source.Source
	// record is the call's log line. The handler adds what only it knows.
	record telemetry.Call
}

// on runs a handler on one source, as the caller.
func (c *call) on(ctx context.Context, s *source.Source, run handler) ([]string, error) {
	c.record.Source = s.Name
	session, err := s.As(c.caller)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	c.db, c.catalog = session.DB, session.Catalog
	return run(ctx, c)
}

// serve puts round a handler what every tool needs: annotations, panic recovery and the log line.
func (k Kit) serve(definition mcp.Tool, run handler) server.ServerTool {
	definition.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint: new(true), DestructiveHint: new(false), IdempotentHint: new(true), OpenWorldHint: new(false),
	}
	return server.ServerTool{Tool: definition, Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		started := time.Now()
		c := &call{limits: k.Limits, caller: auth.CallerFrom(ctx), args: parseArguments(request.Params.RawArguments)}
		c.record = telemetry.Call{Caller: c.caller.Name, Tool: definition.Name, Outcome: telemetry.OK}
		blocks, err := k.recoverPanic(ctx, c, run)
		if err != nil {
			blocks = []string{messageOf(err)}
			c.record.Outcome, c.record.SQLState = outcomeOf(err)
		}
		result := &mcp.CallToolResult{Content: make([]mcp.Content, len(blocks)), IsError: err != nil}
		for i, text := range blocks {
			result.Content[i] = mcp.NewTextContent(text)
			c.record.Bytes += len(text)
		}
		c.record.Duration = time.Since(started)
		k.Recorder.Call(ctx, c.record)
		return result, nil
	}}
}

var errInternal = errors.New("The call failed on a fault in pgreadonly. The server's log has the details.")

func (k Kit) recoverPanic(ctx context.Context, c *call, run handler) (blocks []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			k.Recorder.Log.Error("panic", "tool", c.record.Tool, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = errInternal
		}
	}()
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	return run(ctx, c)
}

// loggable returns SQL as the log shows it: short, and without its literals.
func loggable(sql string) string {
	const maxLogged = 2000
	redacted, _ := db.Shorten(sqlguard.Redact(sql[:min(len(sql), sqlguard.MaxLength)]), maxLogged)
	return redacted
}
