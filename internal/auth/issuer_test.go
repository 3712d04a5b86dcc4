package auth_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
)

// A fetch asks for the configuration and then the keys.
const requestsPerFetch = 2

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// publish serves an issuer's two documents, with URL standing for its address.
func publish(t *testing.T, configuration, keySet string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		document := strings.ReplaceAll(configuration, "URL", "http://"+r.Host)
		if r.URL.Path == "/keys" {
			document = keySet
		}
		_, _ = io.WriteString(w, document)
	})
}

func frozen(t *testing.T) (*authtest.Issuer, *auth.Authenticator, func(time.Duration)) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Services: sso(issuer.URL)})
	return issuer, a, a.FreezeClock()
}

func crowd(do func()) {
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			for range 10 {
				do()
			}
		})
	}
	group.Wait()
}

func TestConcurrentRequestsShareOneFetch(t *testing.T) {
	issuer, a, _ := frozen(t)
	token := issuer.Token(nil)
	crowd(func() { admitted(t, a, bearer(token), authtest.Subject) })
	refused(t, a, bearer(issuer.Expired(nil)), 401, "expired")
	refused(t, a, bearer(issuer.Unsigned(nil)), 401, "not signed")
	if got := issuer.Requests(); got != requestsPerFetch {
		t.Errorf("the issuer got %d requests", got)
	}
}

func TestRotationIsFollowedAtOnce(t *testing.T) {
	issuer, a, _ := frozen(t)
	old := issuer.Token(nil)
	admitted(t, a, bearer(old), authtest.Subject)
	issuer.Rotate()
	token := issuer.Token(nil)
	crowd(func() { admitted(t, a, bearer(token), authtest.Subject) })
	refused(t, a, bearer(old), 401, "signature")
}

func TestWithdrawnKeyAgesOut(t *testing.T) {
	issuer, a, advance := frozen(t)
	old := issuer.Token(nil)
	admitted(t, a, bearer(old), authtest.Subject)
	issuer.Rotate()
	advance(auth.KeysMaxAge)
	refused(t, a, bearer(old), 401, "signature")
}

func TestFloodDoesNotReachTheIssuer(t *testing.T) {
	issuer, a, advance := frozen(t)
	for _, fetches := range []int{auth.FetchBurst, auth.FetchBurst + 1} {
		crowd(func() {
			refused(t, a, bearer(issuer.UnknownKey(nil)), 401, "signature")
			admitted(t, a, bearer(issuer.Token(nil)), authtest.Subject)
		})
		if got := issuer.Requests(); got != fetches*requestsPerFetch {
			t.Errorf("the issuer got %d requests, want %d fetches", got, fetches)
		}
		advance(auth.FetchInterval)
	}
	issuer.Rotate()
	admitted(t, a, bearer(issuer.Token(nil)), authtest.Subject)
}

func TestIssuerDownAtStart(t *testing.T) {
	issuer, a, advance := frozen(t)
	issuer.SetDown(true)
	token := issuer.Token(nil)
	crowd(func() { refused(t, a, bearer(token), 503, "status 503") })
	if got := issuer.Requests(); got != auth.FetchBurst {
		t.Errorf("the issuer got %d requests", got)
	}
	w := refused(t, a, bearer(token), 503, issuer.URL)
	if w.Header().Get("Retry-After") != "5" || w.Header().Get("WWW-Authenticate") != "" || strings.Contains(w.Body.String(), issuer.URL) {
		t.Errorf("answered %v %s", w.Header(), w.Body)
	}
	refused(t, a, request(), 401, "required")

	issuer.SetDown(false)
	advance(auth.FetchInterval)
	admitted(t, a, bearer(token), authtest.Subject)
}

func TestKnownKeysOutliveAnOutage(t *testing.T) {
	issuer, a, advance := frozen(t)
	old := issuer.Token(nil)
	admitted(t, a, bearer(old), authtest.Subject)
	issuer.SetDown(true)
	issuer.Rotate()
	advance(auth.KeysMaxAge)
	crowd(func() { admitted(t, a, bearer(old), authtest.Subject) })
	refused(t, a, bearer(issuer.Token(nil)), 503, "unavailable")

	issuer.SetDown(false)
	advance(auth.FetchInterval)
	admitted(t, a, bearer(issuer.Token(nil)), authtest.Subject)
	refused(t, a, bearer(old), 401, "signature")
}

func TestSilentIssuerIsGivenUpOn(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	a := build(t, auth.Config{Services: sso(url)})
	a.SetFetchTimeout(10 * time.Millisecond)
	refused(t, a, bearer("a.b.c"), 503, "deadline exceeded")
}

func TestClientThatLeavesDoesNotEndTheFetch(t *testing.T) {
	issuer, a, _ := frozen(t)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	token := issuer.Token(nil)
	a.Identify(bearer(token).WithContext(gone))
	admitted(t, a, bearer(token), authtest.Subject)
	if got := issuer.Requests(); got != requestsPerFetch {
		t.Errorf("the issuer got %d requests", got)
	}
}

func TestBrokenIssuers(t *testing.T) {
	const good = `{"issuer":"URL","jwks_uri":"URL/keys"}`
	for reason, url := range map[string]string{
		"calls itself":           publish(t, `{"issuer":"URL/other","jwks_uri":"URL/keys"}`, ""),
		"must use https":         publish(t, `{"issuer":"URL","jwks_uri":"/keys"}`, ""),
		"invalid character":      publish(t, "<html>", ""),
		"not a JSON Web Key Set": publish(t, good, "{}"),
		"malformed key":          publish(t, good, `{"keys":[{"kty":"RSA"}]}`),
		"too large":              publish(t, good, strings.Repeat(" ", 2<<20)),
		"status 302":             serve(t, http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP),
	} {
		refused(t, build(t, auth.Config{Services: sso(url)}), bearer("a.b.c"), 503, reason)
	}
}
