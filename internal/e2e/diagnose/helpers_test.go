// Package diagnose_test plants each trouble on a real server, and has the built binary name it.
package diagnose_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

var topics = []string{"", "locks", "activity", "queries", "indexes", "vacuum", "sequences", "replication", "sizes"}

// monitor gives the reader what setup --monitor does, and connects as it.
func monitor(t *testing.T, d *pgtest.Database, flags ...string) client {
	t.Helper()
	d.Admin.Exec(t, fmt.Sprintf("GRANT pg_read_all_stats TO %[1]s; GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO %[1]s", d.Reader.Role))
	return connect(t, d.Reader.URL, flags...)
}

type client struct{ *servertest.Client }

func connect(t *testing.T, url string, flags ...string) client {
	t.Helper()
	return client{servertest.With(append([]string{"--diagnostics", "--timeout", "1m", url}, flags...)...).Stdio(t)}
}

type diagnosis struct {
	servertest.Reply `json:"-"`

	Summary  string
	Findings []finding
	Details  []struct {
		Name string
		Rows [][]any
	}
	Truncated bool
}

type finding struct {
	Severity, Code, Object, Problem, Query, Fix string
	Figures                                     json.RawMessage
}

func (c client) diagnose(t *testing.T, topic string) (d diagnosis) {
	t.Helper()
	d.Reply = c.Call(t, "diagnose", servertest.Args{"topic": topic})
	d.Decode(t, &d)
	return d
}

// await returns the first diagnosis that meets a condition, since statistics arrive late.
func (c client) await(t *testing.T, topic string, condition func(diagnosis) bool) (d diagnosis) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log("the last diagnosis:", d.Text)
		}
	}()
	servertest.Eventually(t, "the diagnosis is as expected", func() bool {
		d = c.diagnose(t, topic)
		return condition(d) || pause()
	})
	return d
}

// pause keeps the polling from loading the machine.
func pause() bool {
	time.Sleep(100 * time.Millisecond)
	return false
}

// find waits for a finding, and checks that it holds each part.
func (c client) find(t *testing.T, topic, code, object string, parts ...string) finding {
	t.Helper()
	d := c.await(t, topic, func(d diagnosis) bool { return d.index(code, object) >= 0 })
	f := d.Findings[d.index(code, object)]
	if f.Problem == "" || f.Fix == "" || len(f.Figures) <= len("{}") {
		t.Errorf("the finding is incomplete: %+v", f)
	}
	servertest.WantAll(t, strings.Join([]string{f.Severity, string(f.Figures), f.Query, f.Fix}, " "), parts...)
	return f
}

// fix runs a finding's SQL, which must make it go away.
func (c client) fix(t *testing.T, as pgtest.Login, topic string, f finding) {
	t.Helper()
	as.Exec(t, f.Fix)
	c.await(t, topic, func(d diagnosis) bool { return d.index(f.Code, f.Object) < 0 })
}

func (d diagnosis) index(code, object string) int {
	return slices.IndexFunc(d.Findings, func(f finding) bool { return f.Code == code && f.Object == object })
}

func (d diagnosis) wantFindings(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, f := range d.Findings {
		got = append(got, f.Code+" "+f.Object)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("findings = %q, want %q", got, want)
	}
}

// objects returns the first column of a list.
func (d diagnosis) objects(name string) (objects []string) {
	for _, list := range d.Details {
		for _, row := range list.Rows {
			if list.Name == name {
				objects = append(objects, fmt.Sprint(row[0]))
			}
		}
	}
	return objects
}

// session is an application's connection.
type session struct {
	*pgconn.PgConn
	object string
}

// open runs scripts on a connection that stays open.
func open(t *testing.T, login pgtest.Login, scripts ...string) session {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), login.URL)
	servertest.Check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	for _, script := range scripts {
		servertest.Check(t, conn.Exec(t.Context(), script).Close())
	}
	return session{conn, fmt.Sprint("pid ", conn.PID())}
}

// start sends a script, and returns once it waits in the given way, such as for a Lock.
func start(t *testing.T, d *pgtest.Database, waitType, script string) session {
	t.Helper()
	s := open(t, d.Owner)
	s.Exec(context.Background(), script)
	servertest.Eventually(t, "the session waits", func() bool {
		return d.Admin.Value(t, fmt.Sprint("SELECT wait_event_type FROM pg_stat_activity WHERE pid = ", s.PID())) == waitType
	})
	return s
}
