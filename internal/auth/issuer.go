package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	fetchTimeout = 5 * time.Second
	// Whatever clients send, an issuer sees fetchBurst fetches in a row and then one every fetchInterval.
	fetchBurst    = 3
	fetchInterval = 5 * time.Second
	// keysMaxAge is how long a key stays trusted after an issuer that can be reached has withdrawn it.
	keysMaxAge = 5 * time.Minute
)

var errUnavailable = errors.New("the issuer's signing keys are unavailable")

// An issuer keeps one issuer's signing keys current. go-oidc's own cache is not enough: it asks the issuer again
// for every bad signature, and otherwise trusts a key for ever.
type issuer struct {
	url     string
	log     *slog.Logger
	now     func() time.Time
	timeout time.Duration

	mu        sync.Mutex
	keys      *signingKeys // from the last fetch that worked
	fetchedAt time.Time
	failure   error         // of the last fetch
	fetching  chan struct{} // closed when the fetch under way ends; nil with none
	nextFetch time.Time
}

func newIssuer(url string, log *slog.Logger) *issuer {
	return &issuer{url: url, log: log, now: time.Now, timeout: fetchTimeout}
}

// verify returns the claims of a token that is signed by this issuer and in date.
func (i *issuer) verify(ctx context.Context, raw string) (claimSet, error) {
	if !looksLikeJWT(raw) {
		return nil, errors.New("the token is not a JWT; have the issuer make JWT access tokens for this audience")
	}
	keys, usable := i.cached()
	if usable {
		if claims, err := keys.verify(ctx, raw); !errors.Is(err, errSignature) {
			return claims, err
		}
	}
	keys, err := i.newerThan(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	}
	claims, err := keys.verify(ctx, raw)
	if failure := i.lastFailure(); failure != nil && errors.Is(err, errSignature) {
		// The token may be signed with a new key that could not be fetched.
		return nil, fmt.Errorf("%w: %w", errUnavailable, failure)
	}
	return claims, err
}

// metadata returns what the issuer says of itself, or only its configured URL while it has never answered.
func (i *issuer) metadata(ctx context.Context) issuerMetadata {
	keys, err := i.newerThan(ctx, nil)
	if err != nil {
		return issuerMetadata{Issuer: i.url}
	}
	return keys.metadata
}

func looksLikeJWT(raw string) bool {
	return strings.Count(raw, ".") == 2
}

// cached returns the keys at hand, and whether they may be used without waiting for the issuer.
func (i *issuer) cached() (keys *signingKeys, usable bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case i.keys == nil:
		return nil, false
	case i.now().Sub(i.fetchedAt) < keysMaxAge:
		return i.keys, true
	case i.failure != nil:
		// During an outage the old keys go on serving, and retries hold up no one.
		i.startFetch()
		return i.keys, true
	}
	return i.keys, false
}

// newerThan tries to replace old, which may be nil, and returns the newest keys there are.
func (i *issuer) newerThan(ctx context.Context, old *signingKeys) (*signingKeys, error) {
	var fetching chan struct{}
	i.mu.Lock()
	if i.keys == old {
		i.startFetch()
		fetching = i.fetching
	}
	i.mu.Unlock()
	if fetching != nil {
		select {
		case <-fetching:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.keys == nil {
		return nil, i.failure
	}
	return i.keys, nil
}

func (i *issuer) lastFailure() error {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.failure
}

// startFetch starts a fetch unless one is under way or the allowance is spent. The caller holds mu.
func (i *issuer) startFetch() {
	now := i.now()
	if i.fetching != nil || now.Before(i.nextFetch) {
		return
	}
	if rested := now.Add(-(fetchBurst - 1) * fetchInterval); i.nextFetch.Before(rested) {
		i.nextFetch = rested
	}
	i.nextFetch = i.nextFetch.Add(fetchInterval)
	i.fetching = make(chan struct{})
	go i.fetch()
}

// fetch belongs to no request, so a client that leaves does not fail the others that wait.
func (i *issuer) fetch() {
	ctx, cancel := context.WithTimeout(context.Background(), i.timeout)
	defer cancel()
	keys, err := discover(ctx, i.url)
	if err != nil {
		i.log.Warn("fetching signing keys failed", "issuer", i.url, "reason", err)
	} else {
		i.log.Debug("fetched signing keys", "issuer", keys.metadata.Issuer, "keys", len(keys.set.PublicKeys))
	}

	i.mu.Lock()
	defer i.mu.Unlock()
	if i.failure = err; err == nil {
		i.keys, i.fetchedAt = keys, i.now()
	}
	close(i.fetching)
	i.fetching = nil
}
