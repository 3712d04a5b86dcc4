package transport

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// checkVersion applies the rules of the protocol version that a request claims. From 2026-07-28 on there is no
// handshake: each request gives its version in _meta, and over Streamable HTTP in headers that must agree with it.
func (x *exchange) checkVersion(r *request) *rpcError {
	var claimed, capabilities jsontext.Value
	if r.meta != nil && r.meta.Kind() != 'n' {
		if err := readObject(r.meta, member{mcp.MetaKeyProtocolVersion, &claimed}, member{mcp.MetaKeyClientCapabilities, &capabilities}); err != nil {
			return invalidParams("_meta: %v", err)
		}
	}
	version, inHeader := textOf(claimed), x.header.Get(mcp.HeaderProtocolVersion)
	if r.modern = mcp.IsModernProtocol(version) || mcp.IsModernProtocol(inHeader); !r.modern {
		if inHeader != "" && !mcp.IsValidProtocolVersion(inHeader) && r.method != mcp.MethodInitialize {
			return unsupportedVersion(inHeader)
		}
		return nil
	}
	switch {
	case x.isBatch:
		return invalidRequest("protocol version %s has no batches", mcp.ProtocolVersion20260728)
	case version == "":
		return invalidParams("missing or invalid _meta field %s", mcp.MetaKeyProtocolVersion)
	case x.header != nil && inHeader != version:
		return headerMismatch(mcp.HeaderMismatchError{Header: mcp.HeaderProtocolVersion, Reason: "it must equal " + mcp.MetaKeyProtocolVersion})
	case !mcp.IsValidProtocolVersion(version):
		return unsupportedVersion(version)
	case capabilities.Kind() != '{':
		return invalidParams("missing or invalid _meta field %s", mcp.MetaKeyClientCapabilities)
	case x.header != nil:
		return checkHeaders(x.header, version, r)
	}
	return nil
}

func checkHeaders(header http.Header, version string, r *request) *rpcError {
	if header.Get(mcp.HeaderLastEventID) != "" {
		return headerMismatch(mcp.HeaderMismatchError{Header: mcp.HeaderLastEventID, Reason: "streams cannot be resumed; send the request again"})
	}
	// Other methods that have a name are not served, which is the more useful error.
	if !r.isCall() && mcp.MethodRequiresNameHeader(r.method) {
		return nil
	}
	return headerMismatch(mcp.ValidateStandardHeadersFunc(header.Get, version, r.method, func() (string, bool) { return r.tool, true }))
}

func headerMismatch(err error) *rpcError {
	if err == nil {
		return nil
	}
	return &rpcError{Code: mcp.HEADER_MISMATCH, Message: err.Error()}
}

func unsupportedVersion(version string) *rpcError {
	return new(mcp.UnsupportedProtocolVersionError{Version: shorten(version), Supported: mcp.ValidProtocolVersions}.JSONRPCError().Error)
}
