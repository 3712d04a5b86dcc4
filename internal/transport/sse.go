package transport

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

const (
	// sseSessionKey is the query parameter by which a message names its stream.
	sseSessionKey = "sessionId"
	// sseKeepAlive is shorter than the minute after which proxies commonly drop a quiet stream.
	sseKeepAlive = 30 * time.Second
)

// streamKey lets only the caller who opened a stream post to it.
type streamKey struct {
	endpoint   *endpoint
	caller, id string
}

// serveStream opens a stream on GET, and takes its messages by POST to the same path.
func (s *Server) serveStream(e *endpoint, w http.ResponseWriter, r *http.Request) {
	key := streamKey{e, auth.CallerFrom(r.Context()).Name, r.URL.Query().Get(sseSessionKey)}
	switch {
	case !s.SSE:
		http.Error(w, "the SSE transport is off; start the server with --sse", http.StatusNotFound)
	case r.Method == http.MethodGet:
		key.id = rand.Text()
		s.openStream(key, w, r)
	case r.Method == http.MethodPost && key.id != "":
		s.postToStream(key, w, r)
	default:
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "open the SSE stream with GET", http.StatusMethodNotAllowed)
	}
}

func (s *Server) openStream(key streamKey, w http.ResponseWriter, r *http.Request) {
	c := s.converse(r.Context(), key.endpoint, key.id, func(message any) error { return writeEvent(w, message) })
	s.streams.Store(key, c)
	defer s.streams.Delete(key)
	defer c.end()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	_, prefix := s.door.Load().PublicAddress()
	c.write(rawEvent(fmt.Sprintf("event: endpoint\ndata: %s%s?%s=%s", prefix, r.URL.EscapedPath(), sseSessionKey, key.id)))
	for {
		select {
		case <-time.After(sseKeepAlive):
			c.write(rawEvent(": keep-alive"))
		case <-c.ctx.Done():
			return
		}
	}
}

// rawEvent is an event that carries no JSON-RPC message.
type rawEvent string

// writeEvent sets a deadline for each event, as the stream has none as a whole.
func writeEvent(w http.ResponseWriter, message any) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	// A failed write shows again in Flush.
	if event, raw := message.(rawEvent); raw {
		fmt.Fprintln(w, event)
	} else {
		fmt.Fprint(w, "event: message\ndata: ")
		_ = encoderTo(w).Encode(message)
	}
	fmt.Fprintln(w)
	return control.Flush()
}

func (s *Server) postToStream(key streamKey, w http.ResponseWriter, r *http.Request) {
	open, found := s.streams.Load(key)
	if !found {
		http.Error(w, "no such stream is open; open one with GET", http.StatusNotFound)
		return
	}
	c := open.(*conversation)
	// The call outlives this request, but goes by its credentials, which may be newer than the stream's.
	ctx, leave := arrive(auth.WithCaller(c.ctx, auth.CallerFrom(r.Context())))
	if message, endTurn, ok := readInTurn(w, r); ok {
		c.dispatch(ctx, message, func() { endTurn(); leave() })
		w.WriteHeader(http.StatusAccepted)
	}
}

// endStreamsAfterCalls lets a shutdown finish, which an open stream would otherwise hold up.
func (s *Server) endStreamsAfterCalls() {
	for _, open := range s.streams.Range {
		go open.(*conversation).finish()
	}
}
