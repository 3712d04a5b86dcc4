package main

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/pgreadonly/pgreadonly/setup"
)

// credential returns a bearer token, and the variables that make our server demand it.
type credential func(*trial) (bearer string, env []string, err error)

func accessKey(*trial) (string, []string, error) {
	key := rand.Text()
	return key, []string{"PGREADONLY_ACCESS_KEYS=bench:" + key}, nil
}

// callerRole maps the key to the login role, which costs what any other role would.
func callerRole(t *trial) (string, []string, error) {
	key, env, err := accessKey(t)
	return key, append(env, "PGREADONLY_CALLER_ROLES=bench="+setup.DefaultRole), err
}

// oidcToken signs with RS256, as most issuers do. Clients send one token until it expires, and so do we.
func oidcToken(t *trial) (string, []string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return "", nil, err
	}
	issuer := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "bench", Algorithm: oidc.RS256}}}
	web := httptest.NewServer(issuer)
	t.atEnd(web.Close)
	issuer.SetIssuer(web.URL)
	claims := fmt.Sprintf(`{"iss":%q,"aud":"bench","sub":"bench","exp":%d}`, web.URL, time.Now().Add(time.Hour).Unix())
	return oidctest.SignIDToken(key, "bench", oidc.RS256, claims),
		[]string{"PGREADONLY_OIDC_ISSUER=" + web.URL, "PGREADONLY_OIDC_AUDIENCE=bench"}, nil
}
