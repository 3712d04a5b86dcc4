package transport

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

// maxBatchConcurrency is how many requests of one batch run at once.
const maxBatchConcurrency = 8

// A sender is what a transport knows about where input came from.
type sender struct {
	endpoint *endpoint
	caller   auth.Caller
	// session is the scope within which a cancel notification finds a call. Its zero value finds none.
	session session
	// header is nil except on Streamable HTTP.
	header http.Header
}

// An exchange is one message or batch, on its way through receive, start and answer.
type exchange struct {
	sender
	server   *Server
	arrived  time.Time
	size     int
	isBatch  bool
	requests []request
	// hasRoom is false if the input was long, and no room came free for it.
	hasRoom bool
	// dropped means that the client was dropped to free its input, which has cancelled its request.
	dropped bool
}

// A request is a message that gets a response.
type request struct {
	message
	// modern means protocol 2026-07-28 or later.
	modern bool
	ctx    context.Context
	finish func()
	// notifications go to the client ahead of the response.
	notifications []mcp.JSONRPCNotification
}

// receive decodes input, and acts on its notifications at once. It never waits.
func (s *Server) receive(from sender, input []byte) *exchange {
	x := &exchange{sender: from, server: s, arrived: time.Now(), size: len(input)}
	var messages []message
	messages, x.isBatch = parse(input)
	for _, m := range messages {
		x.logReceived(&m)
		if m.needsReply() {
			r := request{message: m}
			if r.failure == nil {
				r.failure = x.checkVersion(&r)
			}
			x.requests = append(x.requests, r)
		} else if m.method == mcp.MethodNotificationCancelled {
			s.running.cancel(from.session, m.requestID)
		}
	}
	return x
}

// start makes the calls cancellable. Only long input can have to wait here. answer must follow.
func (x *exchange) start(ctx context.Context) {
	x.hasRoom = x.server.longMessages.acquire(ctx, x.caller, x.size)
	ctx = auth.WithCaller(ctx, x.caller)
	for i := range x.requests {
		r := &x.requests[i]
		r.ctx, r.finish = ctx, func() {}
		if r.failure == nil && r.isCall() {
			x.startCall(r)
		}
	}
}

// answer runs the requests. What their responses take is counted against the client, until the reply is released.
func (x *exchange) answer(client *holder) *reply {
	if x.hasRoom {
		defer x.server.longMessages.release(x.caller, x.size)
	}
	// The requests point into the input, which a reply that waits for its client must not keep.
	defer func() { x.requests = nil }()
	reply := newReply(x, client)
	if !x.isBatch {
		r := &x.requests[0]
		reply.set(0, x.respond(r))
		reply.status, reply.notifications = r.httpStatus(), r.notifications
		return reply
	}
	var batch errgroup.Group
	batch.SetLimit(maxBatchConcurrency)
	for i := range x.requests {
		batch.Go(func() error { reply.set(i, x.respond(&x.requests[i])); return nil })
	}
	_ = batch.Wait()
	return reply
}

func (x *exchange) isBusy() bool { return x.dropped || !x.hasRoom }

func (x *exchange) respond(r *request) *buffer {
	defer r.finish()
	if r.failure == nil {
		if response := x.run(r); r.failure == nil {
			return response
		}
	}
	x.server.Recorder.Log.Debug("protocol error", "method", shorten(string(r.method)), "code", r.failure.Code)
	if r.isCall() {
		x.recordUnserved(r, outcomeOf(r.failure))
	}
	return encodeResponse(r.id, "error", r.failure)
}

// run returns a response, or sets r.failure. A panic fails only its own request.
func (x *exchange) run(r *request) (response *buffer) {
	defer func() {
		if cause := recover(); cause != nil {
			x.server.Recorder.Log.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			r.failure = errInternal
		}
	}()
	switch {
	case r.isCall():
		response, r.failure = x.callTool(r)
	case x.isBusy():
		r.failure = &rpcError{Code: mcp.INTERNAL_ERROR, Message: errBusy.Error()}
	default:
		response, r.failure = x.endpoint.handle(r)
	}
	return response
}

func (x *exchange) logReceived(m *message) {
	log := x.server.Recorder.Log
	if !log.Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	log.Debug("received", "method", shorten(string(m.method)), "tool", x.endpoint.toolLabel(m), "toolset", x.endpoint.name,
		"caller", x.caller.Name, "protocol", shorten(x.header.Get(mcp.HeaderProtocolVersion)), "bytes", len(m.raw))
}
