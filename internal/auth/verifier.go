package auth

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

// A verifier checks the tokens of one service.
type verifier struct {
	authconfig.Service
	issuer *issuer
}

// verify accepts a token for the service's audience, or for endpoint unless that is empty.
func (v *verifier) verify(ctx context.Context, raw, endpoint string) (claimSet, *Refusal) {
	explain := func(format string, args ...any) string {
		return "auth service " + v.Name + ": " + fmt.Sprintf(format, args...)
	}
	claims, err := v.issuer.verify(ctx, raw)
	audiences := claims.audiences()
	switch {
	case errors.Is(err, errUnavailable):
		return nil, issuerUnavailable(explain("%v", err))
	case err != nil:
		return nil, invalidCredential(explain("%v", err))
	case !slices.Contains(audiences, v.Audience) && (endpoint == "" || !slices.Contains(audiences, endpoint)):
		return nil, invalidCredential(explain("the token's audience is %q, and must be %q", audiences, v.Audience))
	// An ID token can have the same audience as the access token.
	case v.RequiresAuth && claims.isIDToken():
		return nil, invalidCredential(explain("this is an ID token; send the access token"))
	}
	if scope := claims.missingScope(v.Scopes); scope != "" {
		return nil, insufficientScope(explain("the token lacks the scope %s", scope))
	}
	return claims, nil
}

// isIDToken knows Cognito's and Keycloak's marks. Any issuer repeats a sign-in's nonce, and gives an ID token no scopes.
func (c claimSet) isIDToken() bool {
	return c.text("token_use") == "id" || c.text("typ") == "ID" || c["nonce"] != nil && c["scope"] == nil && c["scp"] == nil
}

// advertised returns the issuer as it spells itself, since clients compare the two letter for letter, and the scopes
// to ask it for. Xpert asks for just those, and cannot go on without a refresh token.
func (v *verifier) advertised(ctx context.Context) (issuer string, scopes []string) {
	if v.ExactIssuer {
		return v.Issuer, v.Scopes
	}
	metadata := v.issuer.metadata(ctx)
	if slices.Contains(metadata.Scopes, authconfig.OfflineAccess) {
		return metadata.Issuer, authconfig.WithOfflineAccess(v.Scopes)
	}
	return metadata.Issuer, v.Scopes
}
