package transport

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
)

type rpcError = mcp.JSONRPCErrorDetails

var (
	errNotJSON  = &rpcError{Code: mcp.PARSE_ERROR, Message: "the message is not valid JSON"}
	errInternal = &rpcError{Code: mcp.INTERNAL_ERROR, Message: "internal error"}
	errBusy     = errors.New("The server is busy. Try again shortly.")
)

func invalidRequest(format string, args ...any) *rpcError {
	return &rpcError{Code: mcp.INVALID_REQUEST, Message: fmt.Sprintf(format, args...)}
}

func invalidParams(format string, args ...any) *rpcError {
	return &rpcError{Code: mcp.INVALID_PARAMS, Message: fmt.Sprintf(format, args...)}
}

// httpStatus is that of the answer to a request. Before protocol 2026-07-28, an error is a 200 if it can name its request.
func (r *request) httpStatus() int {
	switch {
	case r.failure == nil, r.failure.Code == mcp.INTERNAL_ERROR:
		return http.StatusOK
	case r.modern && r.failure.Code == mcp.METHOD_NOT_FOUND:
		return http.StatusNotFound
	case r.modern, r.id == nil, r.failure.Code == mcp.UNSUPPORTED_PROTOCOL_VERSION:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
