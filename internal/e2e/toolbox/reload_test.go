package toolbox_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

var (
	before = source("db") + query("v", "SELECT 1 AS v") + query("old", "SELECT 0") + toolset("docs", "v", "old") + toolset("gone", "old")
	after  = source("db") + query("v", "SELECT 2 AS v") + query("new", "SELECT 0") + toolset("docs", "v", "new") + toolset("added", "new")
)

const reloaded = "msg=reloaded"

func TestAnEditReachesOpenSessions(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, before)
	clients := everyTransport(t, p, "docs")
	edit(t, p, after)
	for _, c := range clients {
		c.Server.AwaitLog(t, reloaded)
		wantTools(t, c, "new", "v")
		wantBlocks(t, c.Call(t, "v", nil), `{"v":2}`)
		wantNoTool(t, c, "old")
	}
	s := clients["HTTP"].Server
	wantTools(t, s.Connect(t, "/mcp/added"), "new")
	wantStatus(t, http.MethodPost, s.URL+"/mcp/gone", http.StatusNotFound)
}

func TestARemovedToolsetIsClosedToItsOpenSession(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, before, "--sse")
	c := p.Serve(t).ConnectSSE(t, "/mcp/gone/sse")
	edit(t, p, after)
	c.Server.AwaitLog(t, reloaded)
	if reply, err := c.Try(t.Context(), "old", nil); err == nil {
		t.Errorf("the call gave %v", reply)
	}
}

func TestABadEditIsLoggedAndTheLastGoodToolsKeepServing(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, before, "--toolset", "docs")
	c := p.Stdio(t)
	wantUnchanged := func(logged string) {
		t.Helper()
		c.Server.AwaitLog(t, `the last good tools keep serving" reason="`+logged)
		wantTools(t, c, "old", "v")
		wantBlocks(t, c.Call(t, "v", nil), `{"v":1}`)
	}
	edit(t, p, "")
	wantUnchanged("tools.yaml:1: the file declares nothing")
	edit(t, p, strings.Replace(after, "SELECT 0", "SELECT $1", 1))
	wantUnchanged("tools.yaml:24: tool new: the statement uses $1")
	edit(t, p, strings.Replace(after, "docs", "renamed", 1))
	wantUnchanged("--toolset docs is not one of")
	if err := os.Remove(filepath.Join(p.Dir, "tools.yaml")); err != nil {
		t.Fatal(err)
	}
	wantUnchanged("--config: open tools.yaml")
	edit(t, p, after)
	c.Server.AwaitLog(t, reloaded)
	wantBlocks(t, c.Call(t, "v", nil), `{"v":2}`)
}

func TestABadEditLeavesNoPoolBehind(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, before, "--pool-size", "3")
	s := p.Serve(t)
	edit(t, p, "queryParams: {application_name: edited}\n"+source("db")+query("q", "SELECT $1"))
	s.AwaitLog(t, "reload failed")
	if metrics := wantStatus(t, http.MethodGet, s.URL+"/metrics", http.StatusOK); !poolLimitOf3.MatchString(metrics) {
		t.Errorf("the pools' limit is not 3 in:\n%s", metrics)
	}
}

var poolLimitOf3 = regexp.MustCompile(`(?m)^pgreadonly_pool_connections\S+ 3$`)

func TestAReloadKeepsAnUnchangedSourceAndFollowsAChangedOne(t *testing.T) {
	t.Parallel()
	first, second := pgtest.New(t), pgtest.New(t)
	tools := query("pid", "SELECT pg_backend_pid()") + query("db", "SELECT current_database() AS db")
	p := configured(t, first.Reader, source("db")+tools, "--pool-size", "1")
	p.Env = append(p.Env, variables(t, "OTHER", second.Reader)...)
	c := p.HTTP(t)
	pid := c.Call(t, "pid", nil).Text
	edit(t, p, source("db")+tools+"# A comment.\n")
	c.Server.AwaitLog(t, reloaded)
	wantBlocks(t, c.Call(t, "pid", nil), pid)

	edit(t, p, strings.ReplaceAll(source("db"), "DB_", "OTHER_")+tools)
	servertest.Eventually(t, "the second reload", func() bool { return strings.Count(c.Server.Log(), reloaded) == 2 })
	wantBlocks(t, c.Call(t, "db", nil), `{"db":"`+second.Name+`"}`)
}

func TestDisableReloadKeepsTheFirstFile(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, before)
	fixed, witness := withFlags(p, "--disable-reload").HTTP(t), p.Serve(t)
	// By the witness's second reload, a server that watched would have made its first.
	for i, content := range []string{after, after + "# Again.\n"} {
		edit(t, p, content)
		servertest.Eventually(t, "the witness reloads", func() bool { return strings.Count(witness.Log(), reloaded) > i })
	}
	wantBlocks(t, fixed.Call(t, "v", nil), `{"v":1}`)
}

func TestAnEditedDescriptionReachesNewClients(t *testing.T) {
	t.Parallel()
	group := source("db") + query("v", "SELECT 1") + "---\nkind: group\nname: docs\ntools: [v]\ndescription: "
	p := configured(t, pgtest.New(t).Reader, group+"old")
	s := p.Serve(t)
	edit(t, p, group+"new")
	s.AwaitLog(t, reloaded)
	if got := s.Connect(t, "/mcp/docs").Handshake.Instructions; got != "new" {
		t.Errorf("instructions = %q", got)
	}
}
