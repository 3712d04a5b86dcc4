package transport

import (
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
)

// handle has mcp-go answer a request that is not a tool call. None of those waits for anything.
func (e *endpoint) handle(r *request) (*buffer, *rpcError) {
	notifications := make(outbox, 1)
	response := e.mcp.HandleMessage(e.mcp.WithContext(r.ctx, notifications), json.RawMessage(r.raw))
	if len(notifications) > 0 {
		r.notifications = append(r.notifications, <-notifications)
	}
	switch response := response.(type) {
	case mcp.JSONRPCResponse:
		return encodeResponse(r.id, "result", response.Result), nil
	case mcp.JSONRPCError:
		return nil, &response.Error
	}
	return nil, invalidRequest("a request cannot have a result")
}

// An outbox is mcp-go's session for one request. It takes the acknowledgement of subscriptions/listen, which is the
// only notification that this server sends.
type outbox chan mcp.JSONRPCNotification

func (o outbox) NotificationChannel() chan<- mcp.JSONRPCNotification { return o }
func (o outbox) SessionID() string                                   { return "" }
func (o outbox) Initialize()                                         {}
func (o outbox) Initialized() bool                                   { return true }
