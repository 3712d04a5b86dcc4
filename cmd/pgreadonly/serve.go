package main

import (
	"cmp"
	"context"

	"github.com/pgreadonly/pgreadonly/internal/service"
)

func runServe(ctx context.Context, s *settings) error {
	if err := s.prepareService(); err != nil {
		return err
	}
	s.server.Transport.Version = version()
	return service.Serve(ctx, s.service, s.server)
}

// load returns the sources and tools for a command that does not serve.
func (s *settings) load() (_ *service.Config, closeSources func(), _ error) {
	if err := s.prepareService(); err != nil {
		return nil, nil, err
	}
	return service.Load(s.service)
}

// prepareService completes the service's settings with what no flag gives directly.
func (s *settings) prepareService() error {
	if err := s.checkArguments(); err != nil {
		return err
	}
	s.service.Prebuilt = s.prebuilt != ""
	s.service.Database = s.database
	s.service.DatabaseGiven = len(s.arguments) > 0 && s.command != "demo"
	s.service.Password = cmp.Or(s.service.Password, readAddress(ownPrefix).Password)
	return nil
}
