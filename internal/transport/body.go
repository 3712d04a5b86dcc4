package transport

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// firstRead is the most that a body is given before any of it has arrived.
const firstRead = 16 << 10

// receivePost reads and decodes a request's body, or answers the request itself and returns nil. The body counts against
// its client until the caller calls release.
func (s *Server) receivePost(from sender, w http.ResponseWriter, r *http.Request) (_ *exchange, release func()) {
	// net/http also cancels a request whose read fails, which ends any wait for room.
	upload := s.buffers.open(func() { _ = http.NewResponseController(w).SetReadDeadline(time.Now()) })
	body, err := readBody(http.MaxBytesReader(w, r.Body, maxInput), r.ContentLength, upload)
	if err != nil {
		refuseBody(w, r, err, upload.close())
		return nil, nil
	}
	x := s.receive(from, body)
	switch {
	case len(x.requests) == 0:
		w.WriteHeader(http.StatusAccepted)
	case s.hasScopes(x, w, r):
		return x, func() {
			if x.dropped = upload.close(); x.dropped {
				w.Header().Set("Connection", "close")
			}
		}
	}
	upload.close()
	return nil, nil
}

// readBody takes memory only as the body arrives, whatever length the client has announced.
func readBody(source io.Reader, announced int64, upload *holder) (body []byte, err error) {
	if announced > maxInput {
		// A client that is still sending would miss the answer.
		_, err = io.Copy(io.Discard, source)
		return nil, err
	}
	if announced < 0 {
		announced = maxInput
	}
	for err == nil {
		if len(body) == cap(body) {
			// One byte more lets the last read report the end.
			size := min(max(4*len(body), firstRead), int(announced)) + 1
			// It counts twice, for the copies that growing and decoding make.
			upload.add(2 * (size - len(body)))
			body = append(make([]byte, 0, size), body...)
		}
		var n int
		n, err = source.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		upload.progress()
	}
	if errors.Is(err, io.EOF) {
		return body, nil
	}
	return nil, err
}

func refuseBody(w http.ResponseWriter, r *http.Request, err error, dropped bool) {
	status, failure := http.StatusBadRequest, invalidRequest("the request's body did not arrive whole")
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		status, failure = http.StatusRequestEntityTooLarge, invalidRequest("request body exceeds %d bytes", maxInput)
	} else if dropped {
		status, failure = http.StatusServiceUnavailable, &rpcError{Code: mcp.INTERNAL_ERROR, Message: errBusy.Error()}
		w.Header().Set("Retry-After", "1")
		// A client that is only one of too many gets a moment to finish, so that it can read the answer.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second))
		_, _ = io.CopyN(io.Discard, r.Body, maxInput)
	}
	w.Header().Set("Connection", "close")
	reply := failed(failure)
	reply.status = status
	writeReply(w, reply)
}
