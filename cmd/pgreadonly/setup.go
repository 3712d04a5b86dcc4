package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/pgreadonly/pgreadonly/setup"
)

type setupFlags struct{}

func (*setupFlags) declare(*pflag.FlagSet) {}

func runSetup(_ context.Context, s *settings) error {
	if len(s.arguments) > 0 {
		return errors.New("setup takes no arguments: it prints a script to pipe into psql; see pgreadonly setup --help")
	}
	_, err := fmt.Print(setup.Script)
	return err
}
