package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
)

// searchEverywhere is a search of every database, with the best tables of them all first.
func (c *call) searchEverywhere(ctx context.Context, request catalog.Request) ([]string, error) {
	var results []searchResult
	total := 0
	missed, err := c.onEach(ctx, func(ctx context.Context, database string) error {
		found, err := c.catalog.Search(ctx, request)
		results, total = append(results, searchResult{database, found}), total+found.Total
		return err
	})
	if err != nil {
		return nil, err
	}
	o := c.newOverview(request, results...)
	if o.passed < total {
		o.leaveOut("The best %d of %d matches. If a table is missing, pass database or other words.", o.passed, total)
	}
	missed.note(&o.page)
	return c.reply(o.page, o.rows), nil
}

// listEverywhere gives each database an equal part of one page.
func (c *call) listEverywhere(ctx context.Context, request catalog.Request) ([]string, error) {
	list, total := c.newListing(tablesPerPage, slices.Concat(tableColumns, []string{"database"})...), 0
	missed, err := c.onEach(ctx, func(ctx context.Context, database string) error {
		tables, err := c.catalog.Tables(ctx, request.Schema, 0, max(1, list.RowLimit/len(c.sources)))
		total += totalOf(tables)
		for _, table := range tables {
			if !list.add(append(list.summary(table.Summary), database)...) {
				break
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if list.RowCount < total {
		list.leaveOut("%d of %d tables. Pass database for all of one, or narrow with search.", list.RowCount, total)
	}
	list.noteComments()
	missed.note(&list.page)
	return c.reply(list.page, list.rows), nil
}

// missedDatabases names the databases that gave no answer, and holds the first one's error.
type missedDatabases struct {
	names []string
	cause error
}

// onEach visits the sources one after another. It fails only if none of them answers.
func (c *call) onEach(ctx context.Context, visit func(ctx context.Context, database string) error) (missed missedDatabases, err error) {
	answered := false
	for _, s := range c.sources {
		_, err = c.on(ctx, s, func(ctx context.Context, _ *call) ([]string, error) { return nil, visit(ctx, s.Name) })
		// A database that lacks the schema has answered: with no tables.
		if _, lacksSchema := errors.AsType[*catalog.NotFound](err); err == nil || lacksSchema {
			answered = answered || err == nil
		} else if missed.names = append(missed.names, s.Name); missed.cause == nil {
			missed.cause = fmt.Errorf("%s: %w", s.Name, err)
		}
		if ctx.Err() != nil {
			return missed, errors.Join(err, ctx.Err())
		}
	}
	c.record.Source = ""
	if answered {
		return missed, nil
	} else if missed.cause != nil {
		return missed, missed.cause
	}
	return missed, err
}

func (m missedDatabases) note(p *page) {
	if m.names != nil {
		p.leaveOut("No answer from %s (%s)", someOf(m.names), strings.TrimSpace(shorten(m.cause.Error(), 200)))
	}
}
