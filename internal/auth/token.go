package auth

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
)

// maxVerifiedTokens bounds the tokens that are remembered for one issuer.
const maxVerifiedTokens = 256

var asymmetricAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512,
	oidc.PS256, oidc.PS384, oidc.PS512,
	oidc.ES256, oidc.ES384, oidc.ES512,
	oidc.EdDSA,
}

var (
	errMalformed = errors.New("the token is malformed, or not signed with a public-key algorithm")
	errSignature = errors.New("the token's signature matches none of the issuer's keys")
)

// signingKeys is what an issuer published at one moment. Using it causes no network traffic.
type signingKeys struct {
	metadata issuerMetadata
	set      oidc.StaticKeySet

	// A client sends the same token with every call, and its signature costs more than the rest of the call.
	mu       sync.Mutex
	verified map[[sha256.Size]byte]verifiedToken
}

type verifiedToken struct {
	claims claimSet
	expiry time.Time
}

// newSigningKeys skips the keys that it cannot use, as RFC 7517 asks.
func newSigningKeys(metadata issuerMetadata, published []json.RawMessage) (*signingKeys, error) {
	k := &signingKeys{metadata: metadata, verified: map[[sha256.Size]byte]verifiedToken{}}
	for _, text := range published {
		var key jose.JSONWebKey
		if json.Unmarshal(text, &key) == nil && key.IsPublic() && key.Use != "enc" {
			k.set.PublicKeys = append(k.set.PublicKeys, key.Key)
		}
	}
	if len(published) > 0 && len(k.set.PublicKeys) == 0 {
		return nil, errors.New("the issuer publishes only unsupported or malformed keys")
	}
	return k, nil
}

func (k *signingKeys) verify(ctx context.Context, raw string) (claimSet, error) {
	digest := sha256.Sum256([]byte(raw))
	k.mu.Lock()
	token := k.verified[digest]
	k.mu.Unlock()
	if time.Now().Before(token.expiry) {
		return token.claims, nil
	}
	token, err := k.verifyAnew(ctx, raw)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.verified) >= maxVerifiedTokens {
		clear(k.verified)
	}
	k.verified[digest] = token
	return token.claims, nil
}

func (k *signingKeys) verifyAnew(ctx context.Context, raw string) (verified verifiedToken, _ error) {
	signature := signatureCheck{set: &k.set, err: errMalformed}
	// The verifier checks the audience, of which go-oidc knows only one form.
	config := oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: asymmetricAlgorithms}
	token, err := oidc.NewVerifier(k.metadata.Issuer, &signature, &config).Verify(ctx, raw)
	if signature.err != nil {
		return verified, signature.err
	}
	if expired, ok := errors.AsType[*oidc.TokenExpiredError](err); ok && expired.Expiry.IsZero() {
		return verified, errors.New("the token has no exp claim; only tokens that expire are accepted")
	}
	if err != nil {
		return verified, err
	}
	verified.expiry = token.Expiry
	err = token.Claims(&verified.claims)
	return verified, err
}

// A signatureCheck records how far go-oidc got with a token. Its errors do not tell, and until the
// signature has passed they may quote whatever the client sent.
type signatureCheck struct {
	set oidc.KeySet
	err error
}

func (s *signatureCheck) VerifySignature(ctx context.Context, raw string) ([]byte, error) {
	payload, err := s.set.VerifySignature(ctx, raw)
	s.err = nil
	if err != nil {
		s.err = errSignature
	}
	return payload, s.err
}
