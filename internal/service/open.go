package service

import (
	"errors"
	"fmt"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
)

func (s *service) openSources(declared []toolfile.Source, config source.Config) (opened []*source.Source, _ error) {
	if len(declared) == 0 && s.hasBuiltins() {
		only, err := s.openDatabase(config)
		return []*source.Source{only}, err
	}
	if s.DatabaseGiven {
		return nil, errors.New("the config file names its own sources, so no database may be given beside it")
	}
	for _, d := range declared {
		one, err := s.openDeclared(d, config)
		if err != nil {
			return nil, s.mistake(d.Line, fmt.Errorf("source %s: %w", d.Name, err))
		}
		opened = append(opened, one)
	}
	return opened, nil
}

// openDatabase opens the source that the command line or the environment gives.
func (s *service) openDatabase(config source.Config) (*source.Source, error) {
	connString, err := s.Database()
	if err != nil {
		return nil, err
	}
	if config.Address, err = connstring.Parse(connString, s.Password); err != nil {
		return nil, err
	}
	if config.Address, err = s.withCurrentPassword(config.Address); err != nil {
		return nil, err
	}
	return s.sources.get(config.Address.Database(), connString, config)
}

func (s *service) openDeclared(d toolfile.Source, config source.Config) (_ *source.Source, err error) {
	if config.Address, err = connstring.Parse(d.ConnString(), ""); err != nil {
		return nil, err
	}
	if !config.Address.HoldsPassword() {
		if config.Address, err = s.withCurrentPassword(config.Address); err != nil {
			return nil, err
		}
	}
	return s.sources.get(d.Name, d.ConnString(), config)
}

func (s Settings) withCurrentPassword(address connstring.Address) (connstring.Address, error) {
	switch {
	case s.PasswordFile != "":
		_, err := connstring.ReadPasswordFile(s.PasswordFile)
		return address.WithPasswordFile(s.PasswordFile), err
	case s.PasswordCommand != "":
		return address.WithPasswordCommand(s.PasswordCommand), nil
	}
	return address, nil
}
