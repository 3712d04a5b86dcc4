package toolbox_test

import (
	"path/filepath"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheFeedbackExampleRunsOnTheDemo(t *testing.T) {
	t.Parallel()
	p := servertest.With("demo", "--prebuilt", "postgres", "--config", filepath.Join(pgtest.Root(), "examples", "feedback", "tools.yaml"))
	p.Env = []string{"PG_BIN=" + string(pgtest.Binaries(t))}
	all := p.HTTP(t)
	c := all.Server.Connect(t, "/mcp/feedback")
	wantTools(t, c, "least_helpful_pages", "page_comments", "votes_by_month")

	var worst struct{ Path string }
	c.Call(t, "least_helpful_pages", args{"team": "billing", "limit": 1}).Decode(t, &worst)
	all.SQL(t, `SELECT path FROM pages JOIN feedback ON page_id = pages.id WHERE team = 'billing'
		GROUP BY path ORDER BY avg(helpful::int) LIMIT 1`).WantRows(t, `[["`+worst.Path+`"]]`)

	c.Call(t, "page_comments", args{"team": "billing", "path": worst.Path}).Want(t, `"comment":"`)
	wantBlocks(t, c.Call(t, "page_comments", args{"team": "mobile", "path": worst.Path}))
	if months := c.Call(t, "votes_by_month", args{"team": "billing"}); len(months.Blocks) != 12 {
		t.Errorf("votes by month: %s", months.Text)
	}
}
