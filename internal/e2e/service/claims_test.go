package service

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const unreachableSource = "{kind: source, name: db, type: postgres, host: /nonexistent, port: 1, database: d, user: u}\n"

func newSource(t *testing.T) string {
	t.Helper()
	d := newDatabase(t)
	address, err := url.Parse(d.Reader.URL)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("{kind: source, name: db, type: postgres, host: %q, port: %s, database: %s, user: %s, password: %q}\n",
		address.Hostname(), address.Port(), d.Name, d.Reader.Role, d.Reader.Password)
}

func authService(name string, issuer *authtest.Issuer, mcpEnabled bool) string {
	return fmt.Sprintf("---\n{kind: authService, name: %s, type: generic, authorizationServer: %q, audience: %s, mcpEnabled: %t}\n",
		name, issuer.URL, authtest.Audience, mcpEnabled)
}

func tool(name, statement, rest string) string {
	return fmt.Sprintf("---\n{kind: tool, name: %s, type: postgres-sql, source: db, description: d, statement: %q, %s}\n", name, statement, rest)
}

var whoami = tool("whoami", "SELECT $1::text AS who",
	"parameters: [{name: who, type: string, description: d, authServices: [{name: login, field: email}]}]")

func TestAuthRequiredTakesATokenOfAnyServiceThatItNames(t *testing.T) {
	t.Parallel()
	staff, partners, others := authtest.NewIssuer(t), authtest.NewIssuer(t), authtest.NewIssuer(t)
	s := servertest.With("--sse", "--config", newFile(t, newSource(t)+
		authService("staff", staff, false)+authService("partners", partners, false)+authService("others", others, false)+
		tool("open", "SELECT 1 AS n", "")+tool("closed", "SELECT 2 AS n", "authRequired: [staff, partners]")+
		"---\n{kind: tool, name: sql, type: postgres-execute-sql, source: db, description: d, authRequired: [staff]}")).Serve(t)

	eachTransport(t, s, func(t *testing.T, as func(headers) *servertest.Client) {
		for _, h := range []headers{nil, {"others_token": others.Token(nil)}, bearer(staff.Token(nil))} {
			c := as(h)
			c.Call(t, "open", nil).Want(t, `{"n":1}`)
			c.Call(t, "closed", nil).WantError(t, "Unauthorized", "staff or partners")
			c.Call(t, "sql", servertest.Args{"sql": "SELECT 1"}).WantError(t, "Unauthorized")
		}
		as(headers{"staff_token": staff.Token(nil)}).Call(t, "closed", nil).Want(t, `{"n":2}`)
		as(headers{"partners_token": "Bearer " + partners.Token(nil)}).Call(t, "closed", nil).Want(t, `{"n":2}`)
	})
	for _, token := range []string{staff.Expired(nil), staff.Unsigned(nil), staff.Token(authtest.Claims{"aud": "x"}), partners.Token(nil)} {
		wantRefusedEverywhere(t, s, headers{"staff_token": token}, 401)
	}
}

func TestScopesRequiredGuardsTheServerAndSingleTools(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	s := withKeys("--sse", "--config", newFile(t, newSource(t)+tool("payroll", "SELECT 1 AS n", "scopesRequired: [pay, hr]")+
		fmt.Sprintf("---\n{kind: authService, name: login, type: generic, authorizationServer: %q, audience: %s, "+
			"mcpEnabled: true, scopesRequired: [mcp]}", issuer.URL, authtest.Audience))).Serve(t)
	granting := func(scope string) headers { return bearer(issuer.Token(authtest.Claims{"scope": scope})) }

	send(t, s, "POST", "/mcp", granting("pay hr")).want(t, 403, "mcp")
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"payroll"}}`
	for _, message := range []string{call, "[" + listTools + "," + call + "]"} {
		sendMessage(t, s, "POST", "/mcp", granting("mcp pay"), message).want(t, 403, "scope hr").wantHeader(t, "WWW-Authenticate",
			`Bearer realm="pgreadonly", error="insufficient_scope", scope="hr mcp pay", resource_metadata="`+s.URL+metadataPath+`/mcp"`)
	}
	_, err := s.ConnectSSE(t, "/mcp/sse", transport.WithHeaders(granting("mcp"))).Try(t.Context(), "payroll", nil)
	servertest.WantAll(t, fmt.Sprint(err), "403", "insufficient_scope")
	connect(t, s, bearer(annKey)).Call(t, "payroll", nil).WantError(t, "Unauthorized", "scope pay")
	connect(t, s, granting("mcp pay hr")).Call(t, "payroll", nil).Want(t, `{"n":1}`)
	if log := finalLog(t, s); strings.Count(log, "msg=call ") != 5 || strings.Count(log, "tool=payroll outcome=unauthorized") != 4 {
		t.Error("each call must have one log line")
	}
}

func TestACallerCanNeverSupplyAClaimParameter(t *testing.T) {
	t.Parallel()
	issuer, source := authtest.NewIssuer(t), newSource(t)
	supplied := servertest.Args{"who": "bob@example.com", "WHO": "bob@example.com", "email": "bob@example.com"}
	for header, mcpEnabled := range map[string]bool{"Authorization": true, "login_token": false} {
		s := withKeys("--sse", "--config", newFile(t, source+authService("login", issuer, mcpEnabled)+whoami)).Serve(t)
		sending := func(token string) headers { return headers{"X-Api-Key": annKey, header: "Bearer " + token} }
		eachTransport(t, s, func(t *testing.T, as func(headers) *servertest.Client) {
			for _, email := range []string{"ann@example.com", "' OR true --"} {
				c := as(sending(issuer.Token(authtest.Claims{"email": email})))
				c.Call(t, "whoami", nil).Want(t, `{"who":"`+email+`"}`)
				c.Call(t, "whoami", supplied).Want(t, `{"who":"`+email+`"}`)
			}
			as(sending(issuer.Token(nil))).Call(t, "whoami", supplied).WantError(t, "claim", "missing")
			as(sending(issuer.Token(authtest.Claims{"email": json.RawMessage("null")}))).Call(t, "whoami", supplied).WantError(t, "missing")
			as(bearer(annKey)).Call(t, "whoami", supplied).WantError(t, "Unauthorized")
			if mcpEnabled {
				// The key admits the request, but the token must add nothing.
				as(sending(issuer.Unsigned(authtest.Claims{"email": "bob@example.com"}))).Call(t, "whoami", nil).WantError(t, "Unauthorized")
			}
		})
		servertest.WantNone(t, finalLog(t, s), "@example.com")
	}
}

func TestWithoutHTTPThereIsNoClaim(t *testing.T) {
	t.Parallel()
	config := newFile(t, unreachableSource+authService("login", authtest.NewIssuer(t), false)+whoami)
	servertest.With("--config", config).Stdio(t).Call(t, "whoami", servertest.Args{"who": "bob"}).WantError(t, "Unauthorized")
	exit := servertest.With("invoke", "--config", config, "whoami", `{"who":"bob"}`).Run(t)
	exit.Want(t, 1, "Unauthorized")
}

// No token is sent, since checking one would ask Google for its keys.
func TestAGoogleServiceSendsClientsToGoogle(t *testing.T) {
	t.Parallel()
	s := servertest.With("--config", newFile(t, unreachableSource+whoami+
		"---\n{kind: authService, name: login, type: google, clientId: app, mcpEnabled: true}")).Serve(t)
	send(t, s, "POST", "/mcp", nil).want(t, 401)
	send(t, s, "GET", metadataPath, nil).want(t, 200, `"authorization_servers":["https://accounts.google.com"]`)
}

func TestKnownSigningKeysOutliveAReloadWhileTheIssuerIsDown(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	content := newSource(t) + authService("sso", issuer, true) + authService("login", issuer, false) + whoami
	config := newFile(t, content)
	s := servertest.With("--config", config).Serve(t)
	token := issuer.Token(authtest.Claims{"email": "ann@example.com"})
	c := connect(t, s, headers{"Authorization": "Bearer " + token, "login_token": token})

	issuer.SetDown(true)
	rewrite(t, config, content+tool("added", "SELECT 1 AS n", ""))
	s.AwaitLog(t, "msg=reloaded")
	c.Call(t, "whoami", nil).Want(t, `{"who":"ann@example.com"}`)
}
