package tools

import (
	"context"
	"errors"
	"strings"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// refuseUserAsTable stops a query that would answer from one made-up row.
func (c *call) refuseUserAsTable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	near, _ := c.catalog.NearestTables(ctx, "user")
	return errors.New(strings.TrimSpace("Without quotes, user is the current role's name and not a table. " +
		"Write a table of that name in double quotes, in its own letter case. " + didYouMean(near)))
}

// pitfallNote warns of what may have been meant as written, and so is not refused.
func pitfallNote(statement sqlguard.Statement) string {
	switch pitfall := statement.Pitfall(); {
	case pitfall == sqlguard.PathAsKey:
		return "-> and ->> take one key, not a path, so '$.k.m' finds nothing. Write j->'k'->>'m', and j->0 for an element."
	case pitfall == sqlguard.UserAsColumn && statement.Tables() != nil:
		return `Without quotes, user is the current role's name. For a column of that name, write "user".`
	}
	return ""
}
