package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/pflag"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/display"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/setup"
)

type setupFlags struct {
	role                string
	schemas, hide, open []string
	monitor, remove     bool
}

func (f *setupFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.role, "role", setup.DefaultRole, "")
	// The script splits the lists, as it does for psql.
	flags.StringArrayVar(&f.schemas, "schemas", nil, "")
	flags.StringArrayVar(&f.hide, "hide", nil, "")
	flags.StringArrayVar(&f.open, "open", nil, "")
	flags.BoolVar(&f.monitor, "monitor", false, "")
	flags.BoolVar(&f.remove, "remove", false, "")
}

func (f *setupFlags) shapesRole() bool {
	return len(f.schemas)+len(f.hide)+len(f.open) > 0 || f.monitor
}

func (f *setupFlags) variables(searchPath string) setup.Variables {
	variables := setup.Variables{
		Role: f.role, Path: searchPath, Hide: strings.Join(f.hide, ","), Open: strings.Join(f.open, ","), Monitor: f.monitor,
	}
	if len(f.schemas) > 0 {
		variables.Schemas = new(strings.Join(f.schemas, ","))
	}
	return variables
}

func runSetup(ctx context.Context, s *settings) error {
	flags := &s.setup
	switch {
	case len(s.arguments) == 0 && (flags.shapesRole() || flags.remove || flags.role != setup.DefaultRole):
		return errors.New("setup's flags need an administrator's URL; the printed script takes psql variables instead; see pgreadonly setup --help")
	case len(s.arguments) == 0:
		_, err := fmt.Print(setup.Script)
		return err
	case len(s.arguments) > 1 || !connstring.Resembles(s.arguments[0]):
		return errors.New("setup takes one administrator's URL, such as postgres://USER:PASSWORD@HOST/DATABASE; see pgreadonly setup --help")
	case flags.remove && flags.shapesRole():
		return errors.New("--remove goes only with --role")
	}
	address, err := connstring.Parse(s.arguments[0], "")
	if err != nil {
		return err
	}
	admin, err := connectAdmin(ctx, address)
	if err != nil {
		return err
	}
	defer admin.Close(ctx)

	// A provider's proxy may want more than the role's name to log in by, as in postgres.PROJECT.
	login := flags.role
	if suffix, found := strings.CutPrefix(address.Pool.ConnConfig.User, admin.ParameterStatus("session_authorization")); found {
		login += suffix
	}
	file, err := passwordFileOf(login, &address.Pool.ConnConfig.Config)
	if err != nil {
		return err
	}
	if flags.remove {
		return removeRole(ctx, admin, flags.role, file)
	}
	if err := makeRole(ctx, admin, flags.variables(address.SearchPath), file); err != nil {
		return err
	}
	callerRoles, err := setup.CallerRoles(ctx, admin, flags.role)
	if err != nil {
		return err
	}
	roleURL := address.URLFor(login)
	if err := checkRole(ctx, s, roleURL, file, callerRoles); err != nil {
		return err
	}
	return printClients(address.Database(), roleURL, file, flags.monitor)
}

func connectAdmin(ctx context.Context, address connstring.Address) (*pgconn.PgConn, error) {
	config := address.Pool.ConnConfig.Config.Copy()
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.RuntimeParams["client_encoding"] = "UTF8"
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout*time.Duration(1+len(config.Fallbacks)))
	defer cancel()
	admin, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("%s\nCheck the URL. The administrator's password comes from it, PGPASSWORD or ~/.pgpass", db.ConnectCause(err))
	}
	return admin, nil
}

// makeRole changes the password of a role that exists only when it is given one, so that its clients keep working.
func makeRole(ctx context.Context, admin *pgconn.PgConn, variables setup.Variables, file passwordFile) error {
	exists, err := setup.HasRole(ctx, admin, variables.Role)
	if err != nil {
		return err
	}
	if variables.Password = os.Getenv(ownPrefix + "_PASSWORD"); variables.Password == "" && !exists {
		variables.Password = file.readOrGenerate()
	}
	run := func() error {
		report, err := setup.Run(ctx, admin, variables)
		if report != "" {
			fmt.Println(display.Safe(report))
		}
		return err
	}
	if variables.Password == "" {
		return run()
	}
	return file.writeIf(variables.Password, run)
}

func checkRole(ctx context.Context, s *settings, roleURL string, file passwordFile, callerRoles []string) error {
	if _, err := os.Stat(string(file)); errors.Is(err, os.ErrNotExist) {
		fmt.Printf("\nThe role keeps its password, which is not stored here, so doctor was not run.\n"+
			"Before you use the lines below, run this again with %s_PASSWORD set to it.\n", ownPrefix)
		return nil
	}
	fmt.Printf("\nThe role's password is in %s\n\n", display.Safe(string(file)))
	s.arguments, s.service.PasswordFile, s.service.Diagnostics = []string{roleURL}, string(file), s.setup.monitor
	roles := source.Roles{ByCaller: map[string]string{}}
	for _, role := range callerRoles {
		roles.ByCaller[role] = role
	}
	s.service.Source.Roles = roles
	err := runDoctor(ctx, s)
	if errors.Is(err, errReported) {
		return fmt.Errorf("the role is set up, but doctor fails: mend that and run this again. "+
			"If the role's password has changed, give it in %s_PASSWORD", ownPrefix)
	}
	return err
}

func removeRole(ctx context.Context, admin *pgconn.PgConn, role string, file passwordFile) error {
	report, err := setup.Remove(ctx, admin, role)
	if err != nil {
		return err
	}
	fmt.Println(display.Safe(report))
	if exists, err := setup.HasRole(ctx, admin, role); exists || err != nil {
		return err
	}
	return os.RemoveAll(string(file))
}
