package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

const maxDocumentBytes = 1 << 20

// issuerClient follows no redirect, since one could lead from https to plain http.
var issuerClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type issuerMetadata struct {
	Issuer  string   `json:"issuer"`
	KeysURL string   `json:"jwks_uri"`
	Scopes  []string `json:"scopes_supported"`
}

// discover fetches an issuer's metadata, and the keys that it points to.
func discover(ctx context.Context, issuerURL string) (*signingKeys, error) {
	// Operators often drop the slash that ends some issuers' names, and Toolbox lets them.
	base := strings.TrimSuffix(issuerURL, "/")
	metadata, err := findMetadata(ctx, base)
	if err != nil {
		return nil, err
	}
	keysURL, err := url.Parse(metadata.KeysURL)
	if err == nil {
		err = authconfig.RequireSecure(keysURL)
	}
	if err != nil {
		return nil, fmt.Errorf("jwks_uri: %w", err)
	}
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := getJSON(ctx, metadata.KeysURL, &set); err != nil {
		return nil, err
	}
	if set.Keys == nil {
		return nil, fmt.Errorf("%s is not a JSON Web Key Set", metadata.KeysURL)
	}
	return newSigningKeys(metadata, set.Keys)
}

// findMetadata looks where OpenID Connect and RFC 8414 put an issuer's metadata. They differ on the name, and on
// whether the issuer's path comes before or after it.
func findMetadata(ctx context.Context, base string) (issuerMetadata, error) {
	const openID, oauth = "/.well-known/openid-configuration", "/.well-known/oauth-authorization-server"
	address, err := url.Parse(base)
	if err != nil {
		return issuerMetadata{}, err
	}
	origin, path := address.Scheme+"://"+address.Host, address.EscapedPath()
	places := []string{base + openID, origin + oauth + path, base + oauth, origin + openID + path}
	var firstFailure error
	for i, place := range places {
		if slices.Contains(places[:i], place) {
			continue
		}
		var metadata issuerMetadata
		switch err = getJSON(ctx, place, &metadata); {
		case errors.Is(err, errUnreachable):
			return metadata, err
		case err != nil:
		case strings.TrimSuffix(metadata.Issuer, "/") != base:
			err = fmt.Errorf("%s calls itself %q; configure that as the issuer", base, metadata.Issuer)
		default:
			return metadata, nil
		}
		firstFailure = cmp.Or(firstFailure, err)
	}
	return issuerMetadata{}, firstFailure
}

// errUnreachable means that no other document of the same server is worth a try.
var errUnreachable = errors.New("the issuer is down")

func getJSON(ctx context.Context, address string, target any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Close = true // the next fetch is minutes away
	request.Header.Set("Cache-Control", "no-cache")
	response, err := issuerClient.Do(request)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnreachable, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered with status %d", address, response.StatusCode)
		if response.StatusCode >= http.StatusInternalServerError {
			err = fmt.Errorf("%w: %w", errUnreachable, err)
		}
		return err
	}
	document, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
	if err == nil {
		err = json.Unmarshal(document, target)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", address, err)
	}
	return nil
}
