package transport

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"
)

const (
	// sseSessionKey is the query parameter by which a message names its stream.
	sseSessionKey = "sessionId"
	// sseKeepAlive is shorter than the minute after which proxies commonly drop a quiet stream.
	sseKeepAlive = 30 * time.Second

	eventPrefix, eventSuffix = "event: message\ndata: ", "\n"
)

// streamKey lets only the caller who opened a stream post to it.
type streamKey struct {
	toolset string
	session
}

// serveSSE opens a stream on GET, and takes its messages by POST to the same path.
func (s *Server) serveSSE(from sender, w http.ResponseWriter, r *http.Request) {
	from.session = session{from.caller.ID(), r.URL.Query().Get(sseSessionKey)}
	switch {
	case !s.SSE:
		http.Error(w, "the SSE transport is off; start the server with --sse", http.StatusNotFound)
	case r.Method == http.MethodGet:
		from.session.id = rand.Text()
		s.openStream(from, w, r)
	case r.Method == http.MethodPost && from.session.id != "":
		s.postToStream(from, w, r)
	default:
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "open the SSE stream with GET", http.StatusMethodNotAllowed)
	}
}

func (s *Server) openStream(from sender, w http.ResponseWriter, r *http.Request) {
	c := newConversation(r.Context(), func(reply *reply) error {
		return sendEvent(w, func() { _ = reply.writeTo(w, eventPrefix, eventSuffix) })
	})
	c.client = s.buffers.open(func() { c.abandon(); cutOff(w) })
	key := streamKey{from.endpoint.name, from.session}
	s.streams.Store(key, c)
	s.Recorder.Log.Debug("stream opened", "caller", from.caller.Name, "remote", r.RemoteAddr)
	defer func() {
		s.streams.Delete(key)
		c.end()
		dropped := c.client.close()
		// net/http has yet to write the stream's end, which a client that has stalled would never take.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
		s.Recorder.Log.Debug("stream closed", "caller", from.caller.Name, "remote", r.RemoteAddr, "dropped", dropped)
	}()

	say := func(event string) {
		c.write(func() error { return sendEvent(w, func() { fmt.Fprint(w, event, "\n\n") }) })
	}
	beginEvents(w)
	_, prefix := s.authenticator().PublicAddress()
	say(fmt.Sprintf("event: endpoint\ndata: %s%s?%s=%s", prefix, r.URL.EscapedPath(), sseSessionKey, key.id))
	for {
		select {
		case <-time.After(sseKeepAlive):
			say(": keep-alive")
		case <-c.ctx.Done():
			return
		}
	}
}

func beginEvents(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
}

// sendEvent sets a deadline for each event, as the stream has none as a whole. A failed write shows again in Flush.
func sendEvent(w http.ResponseWriter, write func()) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	write()
	return control.Flush()
}

// postToStream starts a call that outlives the request. It goes by the request's credentials, which may be newer than
// the stream's.
func (s *Server) postToStream(from sender, w http.ResponseWriter, r *http.Request) {
	open, found := s.streams.Load(streamKey{from.endpoint.name, from.session})
	if !found {
		http.Error(w, "no such stream is open; open one with GET", http.StatusNotFound)
		return
	}
	x, releaseBody := s.receivePost(from, w, r)
	if x == nil {
		return
	}
	c := open.(*conversation)
	started := c.start(r.Context(), x)
	if releaseBody(); !started {
		http.Error(w, errBusy.Error(), http.StatusServiceUnavailable)
		return
	}
	go c.answer(x)
	w.WriteHeader(http.StatusAccepted)
}

// endStreamsAfterCalls lets a shutdown finish, which an open stream would otherwise hold up.
func (s *Server) endStreamsAfterCalls() {
	for _, open := range s.streams.Range {
		go open.(*conversation).finish()
	}
}
