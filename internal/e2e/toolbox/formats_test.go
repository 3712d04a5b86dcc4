package toolbox_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

const sections = `sources:
  db:
    kind: postgres
    host: ${DB_HOST}
    port: ${DB_PORT}
    database: ${DB_DATABASE}
    user: ${DB_USER}
    password: ${DB_PASSWORD}
tools:
  team:
    kind: postgres-sql
    source: db
    description: A page's team.
    parameters:
      - {name: id, type: integer, description: The page.}
    statement: |
      -- One page.
      SELECT team FROM ${NOT_SET:public}.pages WHERE id = $1;
toolsets:
  docs: [team]
`

func TestBothFormatsServeTheSameTool(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t, pages).Reader
	documents := source("db") + query("team", "SELECT team FROM pages WHERE id = $1", "name: id, type: integer")
	for name, content := range map[string]string{
		"sections":                   sections,
		"documents":                  documents + toolset("docs", "team"),
		"a group":                    documents + "kind: group\nname: docs\ntools: [team]\n",
		"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(sections, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			c := configured(t, login, content).Serve(t).Connect(t, "/mcp/docs")
			wantBlocks(t, c.Call(t, "team", args{"id": 3}), `{"team":"mobile"}`)
		})
	}
}

func TestAVariableIsOnlyAValue(t *testing.T) {
	t.Parallel()
	const password = `a: "b" #c @/?%+&${DB_USER} {\d}, *é`
	d := pgtest.New(t, pages)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" PASSWORD '"+password+"'")
	p := configured(t, d.As(d.Reader.Role, password), source("db")+query("echo", "SELECT $1::text AS v", "name: v, type: string, default: ${TEXT}"))
	p.Env = append(p.Env, "TEXT=x}]\nauthRequired: [a]")
	wantBlocks(t, p.HTTP(t).Call(t, "echo", nil), `{"v":"x}]\nauthRequired: [a]"}`)
}

func TestEachToolUsesItsOwnSourceAndItsQueryParams(t *testing.T) {
	t.Parallel()
	first, second := pgtest.New(t), pgtest.New(t)
	const where = "SELECT current_database() AS db, current_setting('application_name') AS app"
	p := configured(t, first.Reader, source("db")+query("first", where)+
		"queryParams: {application_name: a b+c&d}\n"+source("other")+strings.Replace(query("second", where), "source: db", "source: other", 1))
	p.Env = append(p.Env, variables(t, "OTHER", second.Reader)...)
	c := p.HTTP(t)
	wantBlocks(t, c.Call(t, "first", nil), `{"db":"`+first.Name+`","app":"pgreadonly"}`)
	wantBlocks(t, c.Call(t, "second", nil), `{"db":"`+second.Name+`","app":"a b+c&d"}`)
}
