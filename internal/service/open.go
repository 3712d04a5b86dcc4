package service

import (
	"errors"
	"fmt"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
)

// openSources opens the file's sources, or else what the command line or the environment gives. A source that is being
// served and has not changed is kept, with its connections.
func (s *service) openSources(c *Config, config source.Config) error {
	if len(c.File.Sources) == 0 && s.hasBuiltins() {
		return s.keepOrOpen(c, groupKey{refuseActivity: config.RefuseActivity}, func() (sourceGroup, error) { return s.openGiven(config) })
	}
	if s.DatabaseGiven || len(s.Databases) > 0 {
		return errors.New("the config file names its own sources, so no database may be given beside it")
	}
	for _, d := range c.File.Sources {
		key := groupKey{d.Name, d.ConnString(), config.RefuseActivity}
		if err := s.keepOrOpen(c, key, func() (sourceGroup, error) { return s.openDeclared(d, config) }); err != nil {
			return s.mistake(d.Line, fmt.Errorf("source %s: %w", d.Name, err))
		}
	}
	return nil
}

func (s *service) keepOrOpen(c *Config, key groupKey, open func() (sourceGroup, error)) (err error) {
	if c.groups[key] = s.serving()[key]; c.groups[key] == nil {
		c.groups[key], err = open()
	}
	return err
}

func (s Settings) openGiven(config source.Config) (sourceGroup, error) {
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
	return s.openDatabases(config)
}

func (s Settings) openDeclared(d toolfile.Source, config source.Config) (_ sourceGroup, err error) {
	if config.Address, err = connstring.Parse(d.ConnString(), ""); err != nil {
		return nil, err
	}
	if !config.Address.HoldsPassword() {
		if config.Address, err = s.withCurrentPassword(config.Address); err != nil {
			return nil, err
		}
	}
	opened, err := source.Open(d.Name, config)
	if err != nil {
		return nil, err
	}
	return sourceGroup{opened}, nil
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
