package db

import (
	"context"
	_ "embed"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

//go:embed sql/locks.sql
var locksSQL string

// lockFailure names the locks that can hold up a reader. PostgreSQL's own error does not.
func (s *Session) lockFailure(ctx context.Context, waited time.Duration) error {
	var locks []struct{ Description string }
	if !s.namingLocks {
		s.namingLocks = true
		_ = s.Fetch(ctx, Into(&locks, sqlguard.MustTrust(locksSQL))) // The error stands without them.
		s.namingLocks = false
	}
	var named strings.Builder
	for _, lock := range locks {
		named.WriteString(" " + lock.Description + ".")
	}
	return failf(Locked, "Lock timeout: waited %v for a lock that another session holds (SQLSTATE %s).%s "+
		"The statement is not at fault; try again when that session's transaction has ended.", waited, lockNotAvailable, named.String())
}
