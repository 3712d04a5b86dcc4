package toolbox_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

var twoToolsets = source("db") + query("a", "SELECT 1 AS a") + query("b", "SELECT 2 AS b") +
	toolset("first", "a") + "kind: group\nname: second\ndescription: The second.\ntools: [b]\n---\n"

func TestOnlyWhatTheFileNamesIsServed(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t).Reader, twoToolsets).HTTP(t)
	wantTools(t, c, "a", "b")
	for _, tool := range five {
		wantNoTool(t, c, tool)
	}
	wantStatus(t, http.MethodPost, c.Server.URL+"/mcp/postgres_readonly", http.StatusNotFound)
	if c.Handshake.Instructions != "" {
		t.Errorf("instructions = %q", c.Handshake.Instructions)
	}
}

func TestToolboxsGeneralToolsAreOursUnderTheFilesNames(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t, pages).Owner, source("db")+`tools:
  run: {kind: postgres-execute-sql, source: db, description: Runs.}
  tables: {kind: postgres-list-tables, source: db, description: Lists.}
  schemas: {kind: postgres-list-schemas, source: db}
`).HTTP(t)
	wantTools(t, c, "run", "schemas", "tables")
	c.Call(t, "run", args{"sql": "SELECT count(*) FROM pages"}).WantRows(t, "[[3]]")
	c.Call(t, "run", args{"sql": "DELETE FROM pages"}).WantError(t, "read-only")
	c.Call(t, "schemas", nil).Want(t, `["public"`)
	c.Call(t, "tables", args{"table_names": ""}).Want(t, `["public","pages","table"`)
	c.Call(t, "tables", args{"table_names": "pages"}).Want(t, `"primaryKey":["id"]`)
}

func TestPrebuiltAddsTheFiveTools(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t, pages).Reader, twoToolsets, "--prebuilt", "postgres").HTTP(t)
	wantTools(t, c, append([]string{"a", "b"}, five...)...)
	c.SQL(t, "SELECT count(*) FROM pages").WantRows(t, "[[3]]")
	wantTools(t, c.Server.Connect(t, "/mcp/first"), "a")
	for _, tool := range listTools(t, c) {
		if tool.InputSchema.Properties["database"] != nil {
			t.Errorf("with one source, %s takes a database", tool.Name)
		}
	}
}

func TestPrebuiltWithSeveralSourcesTakesADatabase(t *testing.T) {
	t.Parallel()
	databases := map[string]*pgtest.Database{"db": pgtest.New(t), "other": pgtest.New(t)}
	p := configured(t, databases["db"].Reader, source("db")+source("other"), "--prebuilt", "postgres")
	p.Env = append(p.Env, variables(t, "OTHER", databases["other"].Reader)...)
	c := p.Serve(t).Connect(t, "/mcp/postgres_readonly")
	wantTools(t, c, five...)
	for _, tool := range listTools(t, c) {
		if tool.Name == "list_tables" {
			continue // Without a database it searches them all.
		}
		if !slices.Contains(tool.InputSchema.Required, "database") {
			t.Errorf("%s requires only %v", tool.Name, tool.InputSchema.Required)
		}
		c.Call(t, tool.Name, nil).WantError(t, "database must be one of: db, other")
	}
	for name, d := range databases {
		c.Call(t, "execute_readonly_sql", args{"database": name, "sql": "SELECT current_database()"}).WantRows(t, `[["`+d.Name+`"]]`)
	}
}

func TestPrebuiltAloneReadsToolboxsVariables(t *testing.T) {
	t.Parallel()
	c := servertest.Program{Args: []string{"--prebuilt", "postgres"}, Env: variables(t, "POSTGRES", pgtest.New(t, pages).Reader)}.HTTP(t)
	wantTools(t, c, five...)
	c.SQL(t, "SELECT count(*) FROM pages").WantRows(t, "[[3]]")
}

func TestThePluginsSetupWorksWithNoConfig(t *testing.T) {
	t.Parallel()
	c := servertest.Program{Env: variables(t, "READONLY_POSTGRES", pgtest.New(t, pages).Reader)}.Serve(t).Connect(t, "/mcp/postgres_readonly")
	wantTools(t, c, five...)
	c.SQL(t, "SELECT count(*) FROM pages").WantRows(t, "[[3]]")
}

func TestAToolsetServesOnlyItsOwnTools(t *testing.T) {
	t.Parallel()
	for name, c := range everyTransport(t, configured(t, pgtest.New(t).Reader, twoToolsets), "second") {
		wantTools(t, c, "b")
		wantBlocks(t, c.Call(t, "b", nil), `{"b":2}`)
		wantNoTool(t, c, "a")
		if c.Handshake.Instructions != "The second." {
			t.Errorf("instructions over %s = %q", name, c.Handshake.Instructions)
		}
	}
}

func TestAnUnknownToolsetIsRefused(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t).Reader
	s := configured(t, login, twoToolsets, "--sse").Serve(t)
	wantStatus(t, http.MethodPost, s.URL+"/mcp/third", http.StatusNotFound)
	wantStatus(t, http.MethodGet, s.URL+"/mcp/third/sse", http.StatusNotFound)
	configured(t, login, twoToolsets, "--stdio", "--toolset", "third").Run(t).Want(t, 1, "third is not one of: first, second")
	configured(t, login, twoToolsets, "--port", "0", "--toolset", "first").Run(t).Want(t, 1, "--toolset is for --stdio")
}
