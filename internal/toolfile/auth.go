package toolfile

import "github.com/pgreadonly/pgreadonly/internal/auth/authconfig"

// The types of AuthService.
const (
	AuthGeneric = "generic"
	AuthGoogle  = "google"
)

const googleIssuer = "https://accounts.google.com"

// AuthService is an OpenID Connect issuer whose tokens a file trusts.
type AuthService struct {
	Name, Type, Issuer, Audience string
	// MCPEnabled asks for a bearer token on every request; at most one service has it.
	// Without it, only tools that name the service need a token, in the header NAME_token.
	MCPEnabled bool
	// Scopes must all be in the bearer token.
	Scopes []string
}

// ClaimSource names a claim in the tokens of one AuthService.
type ClaimSource struct{ Service, Field string }

func (r *reader) authService(name, body *node) {
	service := AuthService{
		Type:       r.typeOf(body, AuthGeneric, AuthGoogle),
		Name:       r.declare(kindAuthService, name),
		MCPEnabled: r.flag(body.get("mcpEnabled")),
		Scopes:     r.scopes(body.get("scopesRequired")),
	}
	if service.Type == AuthGoogle {
		service.Issuer, service.Audience = googleIssuer, r.googleAudience(body, service.MCPEnabled)
	} else {
		body = r.refuse(body, "tokens must be JWTs, which are checked against the issuer's keys",
			"introspectionEndpoint", "introspectionMethod", "introspectionParamName", "forceIntrospection")
		r.onlyKeys(body, "type", "authorizationServer", "audience", "mcpEnabled", "scopesRequired")
		service.Issuer, service.Audience = r.required(body.get("authorizationServer")), r.required(body.get("audience"))
	}
	config := authconfig.Service{
		Name: service.Name, Issuer: service.Issuer, Audience: service.Audience, Scopes: service.Scopes, RequiresAuth: service.MCPEnabled,
	}
	if field, err := config.Check(r.authServices); err != nil {
		r.failf(body.get(string(field)).line, "authService %q: %v", name.written, err)
	}
	r.authServices = append(r.authServices, config)
	r.file.AuthServices = append(r.file.AuthServices, service)
}

func (r *reader) googleAudience(body *node, mcpEnabled bool) string {
	r.onlyKeys(body, "type", "clientId", "audience", "mcpEnabled", "scopesRequired")
	audience := body.get("audience")
	if r.text(audience) == "" {
		return r.required(body.get("clientId"))
	}
	if !mcpEnabled {
		r.failf(audience.line, "audience needs mcpEnabled: true; without it, use clientId")
	}
	return audience.text
}

func (r *reader) scopes(n *node) []string {
	var scopes []string
	for _, item := range r.list(n) {
		// Its error would quote a variable's value.
		if authconfig.CheckScope(r.required(item)) != nil {
			r.failf(item.line, "%s must be one scope, without spaces, quotes or backslashes", item.label)
		}
		scopes = append(scopes, item.text)
	}
	return scopes
}

func (r *reader) claims(n *node) []ClaimSource {
	var claims []ClaimSource
	for _, item := range r.list(n) {
		r.onlyKeys(item, "name", "field")
		claims = append(claims, ClaimSource{r.refer(kindAuthService, item.get("name")), r.required(item.get("field"))})
	}
	return claims
}
