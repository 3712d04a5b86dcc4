package callers_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/relay"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// tenancy is a database in which all that is ann's holds "zebra", and all that is bob's "walrus".
type tenancy struct {
	*pgtest.Database
	login           pgtest.Login
	member, auditor string
}

func newTenancy(t *testing.T) tenancy {
	t.Helper()
	d := pgtest.New(t)
	member, auditor := d.NewRole(t, "member", "").Role, d.NewRole(t, "auditor", "").Role
	d.Owner.Exec(t, fmt.Sprintf(`
		CREATE TABLE note (id int PRIMARY KEY, author text, topic text);
		INSERT INTO note SELECT n, 'ann', 'topic zebra' FROM generate_series(1, 5) n UNION SELECT n, 'bob', 'topic walrus' FROM generate_series(6, 9) n;
		ALTER TABLE note ENABLE ROW LEVEL SECURITY;
		CREATE FUNCTION subject() RETURNS text STABLE LANGUAGE sql AS $$SELECT current_setting('request.jwt.claims', true)::json->>'sub'$$;
		CREATE POLICY own ON note USING (author = subject());
		CREATE TABLE note_walrus AS SELECT 6 AS note_id, 'topic walrus' AS topic;
		GRANT SELECT, INSERT ON note TO %[1]s; GRANT SELECT ON note, note_walrus TO %[2]s; ANALYZE`, member, auditor))
	return tenancy{d, d.NewRole(t, "login", "NOINHERIT IN ROLE "+member+", "+auditor), member, auditor}
}

func (d tenancy) mapping(bob string) string { return "--caller-roles=ann=" + d.member + ",bob=" + bob }

func wantCallersApart(t *testing.T, d tenancy, url string) {
	t.Helper()
	calls := []struct {
		tool string
		args args
	}{
		{"execute_readonly_sql", args{"sql": "SELECT topic FROM note"}},
		{"execute_readonly_sql", args{"sql": "SELECT * FROM note WHERE topic = 'Topic'"}},
		{"execute_readonly_sql", args{"sql": "SELECT topic FROM notes"}},
		{"list_tables", args{"search": "notes on a topic"}},
		{"list_tables", nil},
		{"describe_table", args{"table_name": "note"}},
		{"sample_rows", args{"table_name": "note", "profile": true}},
	}
	// With one role for both, only the claims tell them apart.
	for _, bob := range []string{d.auditor, d.member} {
		s := withKeys("ann bob", url, "--pool-size=2", d.mapping(bob)).Serve(t)
		var callers sync.WaitGroup
		for name, words := range map[string][2]string{"ann": {"zebra", "walrus"}, "bob": {"walrus", "zebra"}} {
			c := connect(t, s, keyOf(name))
			callers.Go(func() {
				for i := 0; i < 500 && !t.Failed(); i++ {
					call := calls[i%len(calls)]
					reply, err := c.Try(t.Context(), call.tool, call.args)
					if reply.WantNone(t, words[1]); err != nil || reply.IsError != (i%len(calls) == 2) {
						t.Errorf("%v: %v %s", call, err, reply.Text)
					} else if i%len(calls) == 0 || call.tool == "sample_rows" {
						reply.Want(t, words[0])
					}
				}
			})
		}
		callers.Wait()
	}
}

func TestInterleavedCallersNeverSeeEachOther(t *testing.T) {
	t.Parallel()
	d := newTenancy(t)
	wantCallersApart(t, d, d.login.URL)
}

func TestAQueryAsACallerTakesOneRoundTripAndNamesTheCaller(t *testing.T) {
	t.Parallel()
	d := newTenancy(t)
	d.Admin.Exec(t, "ALTER ROLE "+d.member+" SET statement_timeout = '8s'")
	address, err := url.Parse(d.login.URL)
	servertest.Check(t, err)
	r, err := relay.Start(address.Host, 0)
	servertest.Check(t, err)
	t.Cleanup(r.Close)
	address.Host = r.Address()
	s := withKeys("ann bob", address.String(), d.mapping(d.auditor)).Serve(t)
	s.AwaitLog(t, "can-write-tables")
	c := connect(t, s, keyOf("ann"))
	servertest.Eventually(t, "the start-up checks are over, and a query takes one round trip", func() bool {
		before := r.RoundTrips()
		c.SQL(t, `SELECT count(*), current_user::text, current_setting('request.jwt.claims'), current_setting('application_name'),
			current_setting('statement_timeout') FROM note`).WantRows(t, `[[5,"`+d.member+`","{\"sub\":\"ann\"}","pgreadonly ann","8s"]]`)
		return r.RoundTrips()-before == 1
	})
}

func TestACallerWithoutAFitRoleIsRefused(t *testing.T) {
	t.Parallel()
	d, issuer := newTenancy(t), authtest.NewIssuer(t)
	service := d.NewRole(t, "service", "BYPASSRLS ROLE "+d.login.Role).Role
	s := withKeys("ann stranger", d.login.URL, "--caller-roles=ann="+d.member+",carol="+d.auditor, "--role-claim=role",
		"--oidc-issuer="+issuer.URL, "--oidc-audience="+authtest.Audience).Serve(t)
	token := func(subject string, role any) string {
		return issuer.Token(authtest.Claims{"sub": subject, "role": role})
	}
	const who = "SELECT current_user::text, count(*) FROM note"
	connect(t, s, token("bob", d.member)).SQL(t, who).WantRows(t, `[["`+d.member+`",4]]`)
	connect(t, s, token("b'ob", []string{d.member})).SQL(t, who).WantRows(t, `[["`+d.member+`",0]]`)
	connect(t, s, token("carol", d.member)).SQL(t, who).WantRows(t, `[["`+d.auditor+`",0]]`)
	for credential, reason := range map[string]string{
		keyOf("stranger"): "no database role",
		token("bob", nil): "no database role",
		token("bob", []string{d.member, d.auditor}): "no database role",
		token("bob", d.login.Role):                  "no database role",
		token("ann", d.member):                      "name of an access key",
		token("bob", "none"):                        "does not exist",
		token("bob", d.Reader.Role):                 "not granted",
		token("bob", d.Admin.Role):                  "not granted",
		token("bob", service):                       "privileged",
	} {
		c := connect(t, s, credential)
		for _, tool := range []string{"list_schemas", "list_tables", "describe_table", "sample_rows", "execute_readonly_sql"} {
			c.Call(t, tool, args{"sql": who, "table_name": "note"}).WantError(t, "Unauthorized", reason)
		}
	}
}

func TestACallersRoleBringsItsSettingsAndLeavesNoneBehind(t *testing.T) {
	t.Parallel()
	d := newTenancy(t)
	d.Admin.Exec(t, fmt.Sprintf(`CREATE SCHEMA crm; CREATE TABLE crm.lead AS SELECT 7; GRANT USAGE ON SCHEMA crm TO %[1]s; GRANT SELECT ON crm.lead TO %[1]s;
		ALTER ROLE %[1]s SET app.tenant = 'elsewhere'; ALTER ROLE %[1]s IN DATABASE %[2]s SET app.tenant = 'a=b';
		ALTER ROLE %[1]s SET search_path = crm, public; ALTER ROLE %[1]s SET TimeZone = 'Asia/Tokyo';
		ALTER ROLE %[1]s SET DateStyle = 'German'; ALTER ROLE %[1]s SET statement_timeout = 0; ALTER ROLE %[1]s SET role = %[3]s;
		ALTER ROLE %[1]s SET temp_file_limit = '1MB'; ALTER ROLE %[1]s SET request.jwt.claims = '{"sub":"bob"}'`, d.member, d.Name, d.auditor))
	s := withKeys("ann bob", d.login.URL, "--pool-size=1", d.mapping(d.auditor)).Serve(t)
	const settings = `SELECT current_setting('app.tenant', true), current_setting('statement_timeout'), to_regclass('lead') IS NOT NULL, min(topic)`
	connect(t, s, keyOf("ann")).SQL(t, settings+`, timestamptz '2030-01-02 00:00Z' FROM note`).
		WantRows(t, `[["a=b","15s",true,"topic zebra","2030-01-02 09:00:00+09"]]`)
	connect(t, s, keyOf("bob")).SQL(t, settings+" FROM note").WantRows(t, `[["","15s",false,"topic walrus"]]`)
}

func TestAmongSeveralDatabasesACallersRoleNeedsConnect(t *testing.T) {
	t.Parallel()
	d, other := newTenancy(t), pgtest.New(t, "CREATE TABLE pay AS SELECT 'walrus' AS name; GRANT SELECT ON pay TO PUBLIC")
	d.Admin.Exec(t, fmt.Sprintf("REVOKE CONNECT ON DATABASE %[1]s FROM PUBLIC; GRANT CONNECT ON DATABASE %[1]s TO %s, %s", other.Name, d.login.Role, d.auditor))
	s := withKeys("ann bob", d.login.URL, "--databases="+d.Name+","+other.Name, d.mapping(d.auditor)).Serve(t)
	query, ann := args{"database": other.Name, "sql": "SELECT * FROM pay"}, connect(t, s, keyOf("ann"))
	connect(t, s, keyOf("bob")).Call(t, "execute_readonly_sql", query).WantRows(t, `[["walrus"]]`)
	ann.Call(t, "execute_readonly_sql", query).WantError(t, "Unauthorized", "CONNECT")
	ann.Call(t, "list_tables", args{"search": "pay"}).WantNone(t, "walrus", `"pay"`)

	alone := withKeys("ann bob", other.As(d.login.Role, d.login.Password).URL, d.mapping(d.auditor)).Serve(t)
	connect(t, alone, keyOf("ann")).SQL(t, "SELECT * FROM pay").WantRows(t, `[["walrus"]]`)
}

func TestNoTextChangesTheRoleOrTheClaims(t *testing.T) {
	t.Parallel()
	d := newTenancy(t)
	d.Owner.Exec(t, `CREATE FUNCTION assign(text, text) RETURNS text LANGUAGE sql AS 'SELECT set_config($1, $2, true)';
		CREATE OPERATOR ### (LEFTARG = text, RIGHTARG = text, FUNCTION = assign);
		CREATE VIEW switching AS SELECT assign('role', 'none'); GRANT SELECT ON switching TO `+d.member)
	c := connect(t, withKeys("ann bob", d.login.URL, d.mapping(d.auditor), "--allow-function=set_config").Serve(t), keyOf("ann"))
	for sql, reason := range map[string]string{
		"SET ROLE " + d.auditor:                   "refused",
		"SELECT set_config('role', 'none', true)": "refused",
		"SELECT assign('role', 'none')":           "refused",
		"SELECT * FROM switching":                 "refused",
		"SELECT * FROM pg_stat_activity":          "refused",
		"SELECT 'role' ### '" + d.auditor + "'":   "withheld",
		`SELECT 'request.jwt.claims' ### '{"sub":"bob"}', (SELECT min(topic) FROM note), repeat('x', 9999) FROM generate_series(1, 999)`: "withheld",
	} {
		reply := c.SQL(t, sql)
		reply.WantError(t, reason)
		reply.WantNone(t, "walrus")
		c.SQL(t, "SELECT DISTINCT topic FROM note").WantRows(t, `[["topic zebra"]]`)
	}
}

func TestANamedQueryRunsAsItsCallerAndHidesNothing(t *testing.T) {
	t.Parallel()
	d := newTenancy(t)
	address, err := url.Parse(d.login.URL)
	servertest.Check(t, err)
	file := filepath.Join(t.TempDir(), "tools.yaml")
	servertest.Check(t, os.WriteFile(file, fmt.Appendf(nil, `
sources: {db: {kind: postgres, host: %s, port: %s, database: %s, user: %s, password: %s}}
tools: {topics: {kind: postgres-sql, source: db, description: Topics., statement: SELECT DISTINCT topic AS password FROM note}}`,
		address.Hostname(), address.Port(), d.Name, d.login.Role, d.login.Password), 0o600))
	s := withKeys("ann bob", "--config", file, d.mapping(d.auditor)).Serve(t)
	for name, want := range map[string]string{"ann": "zebra", "bob": "walrus"} {
		if got := connect(t, s, keyOf(name)).Call(t, "topics", nil).Text; got != `{"password":"topic `+want+`"}` {
			t.Errorf("%s got %s", name, got)
		}
	}
}

func TestTheTenantsExampleKeepsTheFiveToolsApart(t *testing.T) {
	t.Parallel()
	p := withKeys("billing mobile cfo", strings.Fields(`demo --load internal/demo/sample.sql --load examples/tenants/roles.sql
		--config examples/tenants/source.yaml --prebuilt postgres --caller-roles billing=team_member,mobile=team_member,cfo=finance`)...)
	p.Dir = pgtest.Root()
	s := p.Serve(t)
	billing, cfo := connect(t, s, keyOf("billing")), connect(t, s, keyOf("cfo"))
	billing.SQL(t, "SELECT team, count(*) FROM pages GROUP BY 1").WantRows(t, `[["billing",6]]`)
	billing.SQL(t, "SELECT count(DISTINCT page_id) FROM feedback").WantRows(t, `[[6]]`)
	billing.Call(t, "list_tables", nil).WantNone(t, "payments", "/mobile")
	cfo.Call(t, "list_tables", nil).Want(t, "payments")
	cfo.SQL(t, "SELECT * FROM pages").WantError(t, "42501")
}
