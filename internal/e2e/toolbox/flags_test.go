package toolbox_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

func TestAToolboxCommandLineWorksUnchanged(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, twoToolsets)
	p.Args = strings.Fields("--tools-file tools.yaml -a 127.0.0.1 -p 0 --log-level DEBUG --logging-format JSON --disable-version-check")
	c := p.HTTP(t)
	wantStatus(t, http.MethodGet, c.Server.URL+"/", http.StatusOK)
	wantBlocks(t, c.Call(t, "a", nil), `{"a":1}`)
	c.Server.AwaitLog(t, `"tool":"a"`)
	for line := range strings.Lines(c.Server.Log()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this log line is not JSON: %s", line)
		}
	}
}

func TestToolsYAMLIsImpliedWhenNothingElseIsNamed(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t).Reader
	p := configured(t, login, twoToolsets)
	p.Args = nil
	wantTools(t, p.Stdio(t), "a", "b")
	wantTools(t, withFlags(p, login.URL).Stdio(t), five...)
	p.Env = append(p.Env, "DATABASE_URL="+login.URL)
	withFlags(p, "--stdio").Run(t).Want(t, 1, "both ./tools.yaml and DATABASE_URL")
}
