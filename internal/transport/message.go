package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// maxInput bounds an HTTP body and a stdio line.
	maxInput = 4 << 20
	maxBatch = 100
	// Decoded, a small value takes many times its size, and each level takes stack.
	maxTokens = 100_000
	maxDepth  = 64
	// maxOtherMessage bounds what is not a tool call. mcp-go decodes all of such a message, several times over.
	maxOtherMessage = 64 << 10
	maxID           = 1 << 10
)

// A message is one JSON-RPC message. Its values point into the input.
type message struct {
	raw    jsontext.Value
	id     jsontext.Value
	method mcp.MCPMethod

	// These are from params.
	tool                       string
	arguments, meta, requestID jsontext.Value

	// failure is the answer to a message that cannot be run.
	failure *rpcError
}

// needsReply is false for a notification, and for a client's response to the server.
func (m *message) needsReply() bool { return m.failure != nil || m.id != nil && m.method != "" }

func (m *message) isCall() bool { return m.method == mcp.MethodToolsCall }

// parse reads a message or a batch. What is wrong with the input as a whole comes back as one message that has failed.
func parse(input []byte) (messages []message, isBatch bool) {
	input = bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\uFEFF")))
	if jsontext.Value(input).Kind() != '[' {
		return []message{parseMessage(input)}, false
	}
	for raw, err := range elements(input) {
		switch {
		case err != nil:
			return []message{{failure: errNotJSON}}, false
		case len(messages) == maxBatch:
			return []message{{failure: invalidRequest("a batch may hold at most %d messages", maxBatch)}}, false
		}
		messages = append(messages, parseMessage(raw))
	}
	if len(messages) == 0 {
		return []message{{failure: invalidRequest("the batch is empty")}}, false
	}
	return messages, true
}

func parseMessage(raw jsontext.Value) (m message) {
	var version, id, method, params, result, failure jsontext.Value
	err := readObject(raw, member{"jsonrpc", &version}, member{"id", &id}, member{"method", &method},
		member{"params", &params}, member{"result", &result}, member{"error", &failure})
	m = message{raw: raw, method: mcp.MCPMethod(textOf(method))}
	if kind := id.Kind(); (kind == '"' || kind == '0') && len(id) <= maxID {
		m.id = id
	}
	switch {
	case errors.Is(err, errSyntax):
		return message{failure: errNotJSON}
	case err != nil:
		m.failure = invalidRequest("%v", err)
	case textOf(version) != mcp.JSONRPC_VERSION:
		m.failure = invalidRequest(`jsonrpc must be "2.0"`)
	case method == nil && (result != nil || failure != nil):
	case m.method == "":
		m.failure = invalidRequest("method must be a string that names one")
	case id != nil && m.id == nil:
		m.failure = invalidRequest("id must be a number or a string of at most %d bytes", maxID)
	case len(raw) > maxOtherMessage && !m.isCall():
		m.failure = invalidRequest("only a tool call may be longer than %d bytes", maxOtherMessage)
	default:
		// A notification gets no answer, even when its params are wrong.
		if err := m.readParams(params); err != nil && m.id != nil {
			m.failure = invalidParams("params: %v", err)
		}
	}
	return m
}

func (m *message) readParams(params jsontext.Value) error {
	var name jsontext.Value
	if params != nil && params.Kind() != 'n' {
		err := readObject(params, member{"name", &name}, member{"arguments", &m.arguments}, member{"_meta", &m.meta}, member{"requestId", &m.requestID})
		if err != nil {
			return err
		}
	}
	if m.tool = textOf(name); m.isCall() && m.tool == "" {
		return errors.New("name must be a string that names a tool")
	}
	return checkComplexity(params)
}

func checkComplexity(value jsontext.Value) error {
	decoder := newDecoder(value)
	defer decoder.release()
	for range maxTokens + 1 {
		if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		}
		if decoder.StackDepth() > maxDepth {
			return fmt.Errorf("the JSON is more than %d levels deep", maxDepth)
		}
	}
	return fmt.Errorf("the JSON has more than %d values, names and brackets", maxTokens)
}
