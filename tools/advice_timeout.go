package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/plan"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// explainTimeout gives the plan's costliest steps, and the indexes of the tables that it scans. It shows no condition,
// and names only readable tables, since a view may stand on closed ones.
func (c *call) explainTimeout(ctx context.Context, statement sqlguard.Statement) string {
	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	explained, err := c.db.Explain(ctx, statement, nil)
	if err != nil {
		return ""
	}
	steps, _ := plan.Steps(explained)
	var schemas, names []string
	for _, step := range steps {
		if step.Table != "" {
			schemas, names = append(schemas, step.Schema), append(names, step.Table)
		}
	}
	scanned := map[[2]string]catalog.ScannedTable{}
	if names != nil {
		tables, _ := c.catalog.ScannedTables(ctx, schemas, names)
		for _, table := range tables {
			scanned[[2]string{table.Schema, table.Name}] = table
		}
	}
	tableOf := func(step plan.Step) catalog.ScannedTable { return scanned[[2]string{step.Schema, step.Table}] }
	return strings.TrimSpace(costliestSteps(steps, tableOf) + "\n" + indexedColumns(steps, tableOf))
}

func costliestSteps(steps []plan.Step, tableOf func(plan.Step) catalog.ScannedTable) string {
	const maxSteps, minShare = 3, 0.05
	type total struct {
		name       string
		cost, rows float64
	}
	var (
		totals []total
		whole  float64
	)
	for _, step := range steps {
		// The scans of a table's partitions add up to one step.
		name := stepName(step, tableOf(step).SQL)
		at := slices.IndexFunc(totals, func(t total) bool { return t.name == name })
		if at < 0 {
			at, totals = len(totals), append(totals, total{name: name})
		}
		totals[at].cost += step.Cost
		totals[at].rows += step.Rows
		whole += step.Cost
	}
	if whole == 0 {
		return ""
	}
	slices.SortStableFunc(totals, func(a, b total) int { return cmp.Compare(b.cost, a.cost) })
	totals = slices.DeleteFunc(totals[:min(len(totals), maxSteps)], func(t total) bool { return t.cost < minShare*whole })
	return "The plan's costliest steps: " + enumerate(totals, maxSteps, func(t total) string {
		return fmt.Sprintf("%s (%.0f%% of the cost, rows=%.0f)", t.name, 100*t.cost/whole, t.rows)
	}) + "."
}

func stepName(step plan.Step, table string) string {
	name := step.Kind
	if table != "" {
		name += " on " + table
	}
	if step.Unconditional {
		name += " with no join condition"
	}
	if step.RunsSubquery {
		name += " running a subquery for each row"
	}
	if step.Repeated {
		name += " repeated for each outer row"
	}
	return name
}

func indexedColumns(steps []plan.Step, tableOf func(plan.Step) catalog.ScannedTable) string {
	const maxTables, maxIndexes = 5, 10
	var tables []catalog.ScannedTable
	for _, step := range steps {
		if table := tableOf(step); table.SQL != "" && !slices.ContainsFunc(tables, func(t catalog.ScannedTable) bool { return t.SQL == table.SQL }) {
			tables = append(tables, table)
		}
	}
	if tables == nil {
		return ""
	}
	return "Indexed columns: " + enumerate(tables, maxTables, func(t catalog.ScannedTable) string {
		return t.SQL + " has " + cmp.Or(enumerate(t.Indexes, maxIndexes, func(keys string) string { return shorten(keys, 200) }), "none")
	}) + "."
}
