package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/pgreadonly/pgreadonly/plugin"
)

type pluginFlags struct {
	url, output string
	oauth       bool
	signIn      plugin.OAuth
}

func (f *pluginFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "url", "", "")
	flags.StringVarP(&f.output, "output", "o", "", "")
	flags.BoolVar(&f.oauth, "oauth", false, "")
	flags.StringSliceVar(&f.signIn.Scopes, "scopes", nil, "")
	flags.BoolVar(&f.signIn.Preregistered, "preregistered", false, "")
}

func runPlugin(_ context.Context, s *settings) error {
	if s.plugin.url == "" || s.plugin.output == "" || len(s.arguments) > 0 {
		return errors.New("plugin takes --url URL and -o FILE.zip; see pgreadonly plugin --help")
	}
	var signIn *plugin.OAuth
	if s.plugin.oauth || len(s.plugin.signIn.Scopes) > 0 || s.plugin.signIn.Preregistered {
		signIn = &s.plugin.signIn
	}
	archive, err := plugin.Pack(s.plugin.url, signIn)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.plugin.output, archive, 0o644); err != nil {
		return err
	}
	_, err = fmt.Printf("Wrote %s. Import it in Xpert.\n", s.plugin.output)
	return err
}
