package service

import (
	"context"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/doctor"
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
		s.warnOfRights(ctx, one, log)
		log.Info("connected", "database", connection.Database, "role", connection.Role,
			"address", connection.Address.String(), "postgresql", connection.Version, "tls", connection.TLS)
	case ctx.Err() == nil:
		log.Error("not connected; each call tries again", "reason", err)
	}
	return nil
}

func (s *service) warnOfRights(ctx context.Context, one *source.Source, log *slog.Logger) {
	findings, err := doctor.Warnings(ctx, one, s.Source.Roles)
	if err != nil && ctx.Err() == nil {
		log.Warn("the role's rights were not checked; run pgreadonly doctor", "reason", err)
	}
	for _, finding := range findings {
		log.Warn(finding.Problem, "code", finding.Code, "fix", finding.Fix)
	}
}
