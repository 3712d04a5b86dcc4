package service

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestOneTenantOfTheExampleCannotReadAnothersRows(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	s := servertest.Program{
		Args: []string{"demo", "--sse", "--config", filepath.Join(pgtest.Root(), "examples", "tenants", "tools.yaml")},
		Env:  []string{"OIDC_ISSUER=" + issuer.URL, "OIDC_AUDIENCE=" + authtest.Audience},
	}.Serve(t)
	member := func(team any) headers { return bearer(issuer.Token(authtest.Claims{"team": team})) }

	eachTransport(t, s, func(t *testing.T, as func(headers) *servertest.Client) {
		for own, other := range map[string]string{"billing": "mobile", "mobile": "platform", "platform": "billing"} {
			c := as(member(own))
			pages := c.Call(t, "my_pages", servertest.Args{"team": other})
			if len(pages.Blocks) != 6 || strings.Count(pages.Text, `"path":"/`+own+"/") != 6 {
				t.Errorf("%s should get its own six pages, not:\n%s", own, pages.Text)
			}
			c.Call(t, "page_comments", servertest.Args{"path": "/" + own + "/overview"}).Want(t, `"comment":`)
			for _, path := range []string{"/" + other + "/overview", "' OR true --"} {
				if reply := c.Call(t, "page_comments", servertest.Args{"team": other, "path": path}); reply.IsError || reply.Text != "" {
					t.Errorf("%s should get no rows for %s, not:\n%s", own, path, reply.Text)
				}
			}
		}
		as(member(nil)).Call(t, "my_pages", servertest.Args{"team": "billing"}).WantError(t, "claim", "missing")
		as(member([]string{"billing", "mobile"})).Call(t, "my_pages", nil).WantError(t, "claim")
	})

	listing, err := connect(t, s, member("billing")).ListTools(t.Context(), mcp.ListToolsRequest{})
	if err != nil || len(listing.Tools) != 2 {
		t.Errorf("only the example's two tools may be served: %v, %v", listing, err)
	}
	send(t, s, "POST", "/mcp/postgres_readonly", member("billing")).want(t, 404)
	wantRefusedEverywhere(t, s, bearer(issuer.Unsigned(authtest.Claims{"team": "billing"})), 401)
}
