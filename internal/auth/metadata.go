package auth

import (
	"net/http"
)

const (
	// MetadataPath is where Metadata is to be mounted, together with every path below it and with no authentication.
	MetadataPath = "/.well-known/oauth-protected-resource"
	mcpPath      = "/mcp"
)

// Metadata serves the protected-resource metadata of RFC 9728, from which a client learns where to get a token.
// It answers 404 unless a service reads the Authorization header.
func (a *Authenticator) Metadata() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		endpoint, ok := a.site.describedEndpoint(r)
		if !ok || a.bearer == nil {
			http.NotFound(w, r)
			return
		}
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "use GET", http.StatusMethodNotAllowed)
			return
		}
		issuer, scopes := a.bearer.advertised(r.Context())
		writeJSON(w, http.StatusOK, struct {
			Resource string   `json:"resource"`
			Servers  []string `json:"authorization_servers"`
			Scopes   []string `json:"scopes_supported,omitempty"`
			Methods  []string `json:"bearer_methods_supported"`
		}{endpoint, []string{issuer}, scopes, []string{"header"}})
	})
}
