package service

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// wantRefusedEverywhere tries every route that needs a credential, with every method.
func wantRefusedEverywhere(t *testing.T, s *servertest.Server, h headers, status int) {
	t.Helper()
	answers := []answer{send(t, s, "GET", "/metrics", h), send(t, s, "HEAD", "/metrics", h)}
	for _, path := range mcpPaths {
		for _, method := range methods {
			answers = append(answers, send(t, s, method, path, h))
		}
	}
	for _, a := range answers {
		servertest.WantAll(t, a.want(t, status).Get("WWW-Authenticate"), "Bearer ")
	}
}

func TestAMissingOrWrongKeyIsRefusedOnEveryRouteAndTransport(t *testing.T) {
	t.Parallel()
	s := withKeys(noDatabase, "--sse").Serve(t)
	for name, h := range map[string]headers{
		"missing":       nil,
		"empty":         {"Authorization": "Bearer ", "X-Api-Key": ""},
		"wrong":         bearer("eve-0123456789abcdef"),
		"cut short":     {"X-Api-Key": annKey[:len(annKey)-1]},
		"too long":      {"X-Api-Key": annKey + "0"},
		"only its name": bearer("ann"),
		"other scheme":  {"Authorization": "Basic " + annKey},
	} {
		t.Run(name, func(t *testing.T) { wantRefusedEverywhere(t, s, h, 401) })
	}
	send(t, s, "POST", "/mcp?access_token="+annKey, nil).want(t, 401)
	servertest.WantNone(t, finalLog(t, s), "0123456789")
}

func TestKeysFromTheVariableAndTheFileWorkInEitherHeader(t *testing.T) {
	t.Parallel()
	const fileKey = "cat-0123456789abcdef"
	s := withKeys(newDatabase(t).Reader.URL, "--sse", "--access-keys-file", newFile(t, "\ufeff# The team\r\ncat: "+fileKey+"\r\n")).Serve(t)
	eachTransport(t, s, func(t *testing.T, as func(headers) *servertest.Client) {
		for _, h := range []headers{bearer(annKey), {"X-Api-Key": bobKey}, {"Authorization": "bearer " + fileKey}} {
			as(h).SQL(t, "SELECT count(*) FROM notes").WantRows(t, "[[3]]")
		}
	})
	servertest.WantAll(t, finalLog(t, s), "caller=ann ", "caller=bob ", "caller=cat ")
}

func TestABadKeyStopsStartUpWithoutBeingPrinted(t *testing.T) {
	t.Parallel()
	for list, cause := range map[string]string{
		"ann:tiny-0123":                     "shorter than 16",
		annKey:                              "write name:key",
		"ann:" + annKey + ",bob:" + annKey:  "same as an earlier one",
		"ann:" + annKey + " # Ann's laptop": "a comment needs a line of its own",
		"ann:" + annKey + "\rbob:" + bobKey + "\rcat:tiny-0123": "line 3",
		" ": "holds no access key",
	} {
		variable := servertest.Program{Args: []string{noDatabase}, Env: []string{"PGREADONLY_ACCESS_KEYS=" + list}}
		servertest.WantNone(t, wantNoStart(t, variable, "PGREADONLY_ACCESS_KEYS", cause), "-0123")
		file := newFile(t, list)
		servertest.WantNone(t, wantNoStart(t, servertest.With(noDatabase, "--access-keys-file", file), file, cause), "-0123")
	}
	wantNoStart(t, servertest.With(noDatabase, "--access-keys-file", "missing"), "--access-keys-file", "missing")
}
