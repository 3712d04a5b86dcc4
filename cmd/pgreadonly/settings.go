package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/service"
)

// settings is the command line, with the PGREADONLY_* variables for the flags that it lacks.
type settings struct {
	command       string
	arguments     []string
	help, version bool

	service                 service.Settings
	server                  service.ServerSettings
	prebuilt, envFile       string
	logLevel, loggingFormat string
	// flushLog waits for the log's lines to be written.
	flushLog func()

	dumps  []string
	caller string
	setup  setupFlags
	plugin pluginFlags
}

var toolboxNames = map[string]string{"tools-file": "config", "toolbox-url": "public-url"}

func parseSettings(args []string) (*settings, error) {
	s := &settings{command: "serve", service: service.Settings{LookupEnv: os.LookupEnv}}
	flags := pflag.NewFlagSet("pgreadonly", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(toolboxNames[name], name))
	})
	flags.BoolVarP(&s.help, "help", "h", false, "")
	flags.BoolVarP(&s.version, "version", "v", false, "")
	groups := s.flagGroups()
	for _, group := range groups {
		flags.AddFlagSet(group.FlagSet)
	}
	if err := flags.ParseAll(args, func(flag *pflag.Flag, value string) error { return set(flag, value, "--"+flag.Name) }); err != nil {
		return nil, fmt.Errorf("%w; see pgreadonly --help", withoutArgument(err))
	}
	if s.arguments = flags.Args(); len(s.arguments) > 0 && s.arguments[0] == "help" {
		s.help, s.arguments = true, s.arguments[1:]
	}
	if len(s.arguments) > 0 && commands[s.arguments[0]] != nil {
		s.command, s.arguments = s.arguments[0], s.arguments[1:]
	}
	if s.help || s.version {
		return s, nil
	}
	// The first group is --env-file, whose variables may give any other flag.
	if err := groups[0].complete(s.command); err != nil {
		return nil, err
	}
	if s.envFile != "" {
		if err := loadEnvFile(s.envFile); err != nil {
			return nil, fmt.Errorf("--env-file: %w", err)
		}
	}
	tidyEnvironment()
	var problems []error
	for _, group := range groups[1:] {
		problems = append(problems, group.complete(s.command))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return s, s.validate()
}

func (g flagGroup) complete(command string) error {
	var problems []error
	g.VisitAll(func(flag *pflag.Flag) { problems = append(problems, g.completeFlag(flag, command)) })
	return errors.Join(problems...)
}

// completeFlag takes a flag's value from its variable, if the command line gave none.
func (g flagGroup) completeFlag(flag *pflag.Flag, command string) error {
	applies := slices.Contains(g.commands, command)
	if flag.Changed && !applies {
		return fmt.Errorf("--%s is for pgreadonly %s", flag.Name, strings.Join(g.commands, ", "))
	}
	variable := variableOf(flag.Name)
	if value := strings.TrimSpace(os.Getenv(variable)); value != "" && applies && g.fromEnvironment && !flag.Changed {
		if err := set(flag, value, variable); err != nil {
			return err
		}
	}
	if list, isList := flag.Value.(pflag.SliceValue); isList && flag.Value.Type() == "stringSlice" {
		return list.Replace(trimEntries(list.GetSlice()))
	}
	return nil
}

// set names the value's origin in its error and never the value, which may be a misplaced secret.
func set(flag *pflag.Flag, value, origin string) error {
	flag.Changed = true
	// A flag that lacks its value swallows the URL after it, and would go on to show it as a file's or a host's name.
	if connstring.HoldsAddress(value) && flag.Name != "password-command" && flag.Name != "caller-roles" {
		return fmt.Errorf("%s has a database's address for its value", origin)
	}
	err := flag.Value.Set(value)
	if err == nil {
		return nil
	}
	wanted, explained := errors.AsType[wantedError](err)
	if !explained {
		wanted = cmp.Or(wantedByType[flag.Value.Type()], "a list separated by commas")
	}
	return fmt.Errorf("%s is not a valid value: it takes %w", origin, wanted)
}

var wantedByType = map[string]wantedError{"int": "a whole number", "bool": "true or false", "duration": "a time such as 15s"}

var flagName = lazy.Regexp(`^[\w-]*`)

// withoutArgument rewords pflag's errors that repeat a whole argument, such as "--stdio URL" given as one.
func withoutArgument(err error) error {
	if _, malformed := errors.AsType[*pflag.InvalidSyntaxError](err); malformed {
		return errors.New("an argument starts with --- or --=")
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	given := unknown.GetSpecifiedName()
	if unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("unknown flag: -%s", given)
	}
	if name := flagName().FindString(given); name != given {
		return fmt.Errorf("--%s has other text joined to it; give each flag and value as an argument of its own", name)
	}
	return err
}

// trimEntries lets a list have spaces round its commas, and a comma too many.
func trimEntries(list []string) (trimmed []string) {
	for _, entry := range list {
		if entry = strings.TrimSpace(entry); entry != "" {
			trimmed = append(trimmed, entry)
		}
	}
	return trimmed
}

func variableOf(flag string) string {
	return "PGREADONLY_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}
