package transport

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

// startCall gives a call its deadline, and lets a cancel notification find it.
func (x *exchange) startCall(r *request) {
	ctx, cancel := context.WithDeadline(r.ctx, x.arrived.Add(x.server.CallTimeout))
	forget, added := x.server.running.add(x.session, r.id, cancel)
	if !added {
		cancel()
		// With the ID, the client would take this for the answer to its first call.
		r.id, r.failure = nil, invalidRequest("the request ID is already in use")
		return
	}
	r.ctx, r.finish = ctx, func() { forget(); cancel() }
}

// callTool leaves the log line to the tool, if the call gets that far.
func (x *exchange) callTool(r *request) (*buffer, *rpcError) {
	handler := x.endpoint.handlers[r.tool]
	if handler == nil {
		return nil, invalidParams("tool '%s' not found", shorten(r.tool))
	}
	if x.isBusy() {
		outcome := "busy"
		if !x.dropped && errors.Is(r.ctx.Err(), context.Canceled) {
			outcome = "cancelled"
		}
		x.recordUnserved(r, outcome)
		return x.encodeResult(r, mcp.NewToolResultError(errBusy.Error())), nil
	}
	result, err := handler(r.ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: r.tool, RawArguments: json.RawMessage(r.arguments)}})
	if err != nil {
		return nil, errInternal
	}
	return x.encodeResult(r, result), nil
}

// encodeResult writes each text once. mcp-go's own marshalling would copy it three times.
func (x *exchange) encodeResult(r *request, result *mcp.CallToolResult) *buffer {
	const envelope, perBlock = 256, 32
	size := envelope + len(r.id)
	for _, block := range result.Content {
		length := len(block.(mcp.TextContent).Text)
		size += perBlock + length + length/8
	}
	response := newResponse(r.id, "result", size)
	out := response.bytes
	out = append(out, `{"content":[`...)
	for i, block := range result.Content {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(append(out, `{"type":"text","text":`...), block.(mcp.TextContent).Text), '}')
	}
	out = append(out, ']')
	if result.IsError {
		out = append(out, `,"isError":true`...)
	}
	if r.modern {
		out = append(out, `,"resultType":"complete","_meta":{"`+mcp.MetaKeyServerInfo+`":{"name":"`+serverName+`","version":`...)
		out = append(appendString(out, x.server.Version), "}}"...)
	}
	response.bytes = escapeLineBreaks(append(out, "}}"...))
	return response
}

// recordUnserved writes the log line of a call that its tool did not answer.
func (x *exchange) recordUnserved(r *request, outcome string) {
	x.server.Recorder.Call(context.Background(), telemetry.Call{
		Caller: x.caller.Name, Tool: x.endpoint.toolLabel(&r.message), Outcome: outcome, Duration: time.Since(x.arrived),
	})
}

func outcomeOf(failure *rpcError) string {
	if failure == errInternal {
		return "internal_error"
	}
	return telemetry.Refused
}

// toolLabel keeps the names that clients make up out of the log and the metrics.
func (e *endpoint) toolLabel(m *message) string {
	switch {
	case !m.isCall():
		return ""
	case e.handlers[m.tool] == nil:
		return "(unknown)"
	}
	return m.tool
}
