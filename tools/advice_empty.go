package tools

import (
	"context"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// explainEmpty returns a note on what may have made a result empty or zero, or "".
func (c *call) explainEmpty(_ context.Context, _ sqlguard.Statement, _ *db.Result) string {
	return ""
}
