package transport

import (
	"crypto/rand"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const jsonType = "application/json"

// serveStreamable is Streamable HTTP for a server that keeps no sessions and has nothing to stream.
func (s *Server) serveStreamable(from sender, w http.ResponseWriter, r *http.Request) {
	hasSessions := !mcp.IsModernProtocol(r.Header.Get(mcp.HeaderProtocolVersion))
	from.header, from.session = r.Header, session{from.caller.ID(), r.Header.Get(mcp.HeaderSessionID)}
	if !hasSessions {
		from.session = session{}
	} else if from.session.id == "" {
		// Some clients need an ID, and others never send it back.
		w.Header().Set(mcp.HeaderSessionID, rand.Text())
	}
	switch {
	case r.Method == http.MethodHead, r.Method == http.MethodDelete && hasSessions:
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "send MCP messages with POST", http.StatusMethodNotAllowed)
	case !isJSON(r.Header.Get("Content-Type")):
		http.Error(w, "the Content-Type must be "+jsonType, http.StatusBadRequest)
	default:
		s.answerPost(from, w, r)
	}
}

func isJSON(contentType string) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return mediaType == jsonType
}

func (s *Server) answerPost(from sender, w http.ResponseWriter, r *http.Request) {
	x, releaseBody := s.receivePost(from, w, r)
	if x == nil {
		return
	}
	x.start(r.Context())
	releaseBody()
	client := s.buffers.open(func() { cutOff(w) })
	defer client.close()
	writeReply(w, x.answer(client))
}

// cutOff fails a connection's reads and writes, and so cancels its request.
func cutOff(w http.ResponseWriter) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now())
	_ = control.SetWriteDeadline(time.Now())
}

func writeReply(w http.ResponseWriter, reply *reply) {
	defer reply.release()
	// A write fails only when the client has left.
	if len(reply.notifications) > 0 {
		beginEvents(w)
		_ = reply.writeTo(w, eventPrefix, eventSuffix)
		return
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Content-Length", strconv.Itoa(reply.size()))
	w.WriteHeader(reply.status)
	_ = reply.writeTo(w, "", "")
}
