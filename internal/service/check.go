package service

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
)

// checkConnections checks one database of each group. Only a privileged role is an error.
func (s *service) checkConnections(ctx context.Context, opened groups) error {
	checks, ctx := errgroup.WithContext(ctx)
	for _, group := range opened {
		checks.Go(func() error { return s.checkConnection(ctx, group[0]) })
	}
	return checks.Wait()
}

// checkConnection logs the database, its role and what is amiss with that role, or why it is out of reach for now.
func (s *service) checkConnection(ctx context.Context, one *source.Source) error {
	log := s.Log.With("source", one.Name)
	session := one.AsRole("")
	connection, err := session.DB.Describe(ctx)
	session.Close()
	switch {
	case db.Privileged.Is(err):
		return err
	case err == nil:
		log.Info("connected", "database", connection.Database, "role", connection.Role,
			"address", connection.Address, "postgresql", connection.Version, "tls", connection.TLS)
	case ctx.Err() == nil:
		log.Error("not connected; each call tries again", "reason", err)
	}
	return nil
}
