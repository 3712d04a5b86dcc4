package transport

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// A buffer holds one encoded response.
type buffer struct{ bytes []byte }

// cost is capped, so that several results as large as a raised --max-bytes allows can be sent at once.
func (b *buffer) cost() int { return min(cap(b.bytes), maxBuffered/10) }

// smallBuffer splits the pool in two, so that a small response never holds on to a large buffer.
const smallBuffer = 16 << 10

var smallBuffers, largeBuffers sync.Pool

func poolFor(size int) *sync.Pool {
	if size <= smallBuffer {
		return &smallBuffers
	}
	return &largeBuffers
}

// newResponse begins a response of about the given size, up to the value of its result or error.
func newResponse(id jsontext.Value, member string, size int) *buffer {
	b, _ := poolFor(size).Get().(*buffer)
	if b == nil || cap(b.bytes) < size {
		b = &buffer{make([]byte, 0, size)}
	}
	if id == nil {
		id = jsontext.Value("null")
	}
	b.bytes = append(append(b.bytes[:0], `{"jsonrpc":"2.0","id":`...), id...)
	b.bytes = append(append(append(b.bytes, `,"`...), member...), `":`...)
	return b
}

func encodeResponse(id jsontext.Value, member string, value any) *buffer {
	encoded := marshal(value)
	b := newResponse(id, member, len(encoded)+len(id)+64)
	b.bytes = append(append(b.bytes, encoded...), '}')
	return b
}

// marshal leaves < > & as they are, unlike json.Marshal.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Only mcp-go's own types come here.
	}
	return bytes.TrimSpace(out.Bytes())
}

// A reply is all that answers one exchange: a line of JSON, in one part for each request.
type reply struct {
	parts         []*buffer
	isBatch       bool
	status        int
	notifications []mcp.JSONRPCNotification
	client        *holder
}

func newReply(x *exchange, client *holder) *reply {
	return &reply{parts: make([]*buffer, len(x.requests)), isBatch: x.isBatch, status: http.StatusOK, client: client}
}

// failed returns the reply to input that was not even read.
func failed(failure *rpcError) *reply {
	r := &reply{parts: make([]*buffer, 1)}
	r.set(0, encodeResponse(nil, "error", failure))
	return r
}

// set adds the punctuation round a response. Different parts may be set at once.
func (r *reply) set(i int, response *buffer) {
	if r.isBatch && i == 0 {
		response.bytes = slices.Insert(response.bytes, 0, '[')
	}
	end := "\n"
	if i < len(r.parts)-1 {
		end = ","
	} else if r.isBatch {
		end = "]\n"
	}
	response.bytes = append(response.bytes, end...)
	r.parts[i] = response
	r.client.add(response.cost())
}

func (r *reply) size() (size int) {
	for _, part := range r.parts {
		size += len(part.bytes)
	}
	return size
}

// writeTo writes each notification and then the responses, as lines between a prefix and a suffix.
func (r *reply) writeTo(out io.Writer, prefix, suffix string) (err error) {
	write := func(part []byte) {
		if err == nil && len(part) > 0 {
			_, err = out.Write(part)
		}
	}
	for _, notification := range r.notifications {
		write(slices.Concat([]byte(prefix), marshal(notification), []byte("\n"+suffix)))
	}
	write([]byte(prefix))
	for _, part := range r.parts {
		write(part.bytes)
		r.client.progress()
	}
	write([]byte(suffix))
	return err
}

func (r *reply) release() {
	for _, part := range r.parts {
		r.client.remove(part.cost())
		poolFor(cap(part.bytes)).Put(part)
	}
}
