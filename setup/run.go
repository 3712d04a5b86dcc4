package setup

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

//go:embed remove.sql
var removal string

// Variables are the script's psql variables.
type Variables struct {
	Role string `json:"role"`
	// Password may be empty for a role that exists, which then keeps its own.
	Password string `json:"password"`
	// Schemas is nil for the script's default.
	Schemas *string `json:"schemas"`
	// Path is the search path of the administrator's URL. On a first run its schemas are the default.
	Path    string `json:"path"`
	Hide    string `json:"hide"`
	Open    string `json:"open"`
	Monitor bool   `json:"monitor"`
}

// Run does what psql would do with Script, and returns the script's report.
func Run(ctx context.Context, admin *pgconn.PgConn, variables Variables) (report string, _ error) {
	return transact(ctx, admin, variables, "DO $setup$"+Part("setup")+"$setup$")
}

// Remove takes away the rights that Script gave a role in this database, and drops the role unless another database
// still uses it.
func Remove(ctx context.Context, admin *pgconn.PgConn, role string) (report string, _ error) {
	return transact(ctx, admin, Variables{Role: role}, removal)
}

// HasRole reports whether the server has a role of that name.
func HasRole(ctx context.Context, admin *pgconn.PgConn, role string) (bool, error) {
	result := admin.ExecParams(ctx, "SELECT 1 FROM pg_catalog.pg_roles WHERE rolname = $1", [][]byte{[]byte(role)}, nil, nil, nil).Read()
	return len(result.Rows) > 0, result.Err
}

// CallerRoles returns the roles that a role is a member of and does not inherit from, which Script takes for callers' roles.
func CallerRoles(ctx context.Context, admin *pgconn.PgConn, role string) (names []string, _ error) {
	result := admin.ExecParams(ctx, `SELECT rolname FROM pg_catalog.pg_auth_members JOIN pg_catalog.pg_roles r ON r.oid = roleid
		WHERE pg_catalog.pg_get_userbyid(member) = $1 AND NOT pg_catalog.pg_has_role(member, roleid, 'USAGE') AND rolname !~ '^pg_'`,
		[][]byte{[]byte(role)}, nil, nil, nil).Read()
	for _, row := range result.Rows {
		names = append(names, string(row[0]))
	}
	return names, result.Err
}

func transact(ctx context.Context, admin *pgconn.PgConn, variables Variables, block string) (report string, err error) {
	defer func() {
		if raised, ok := errors.AsType[*pgconn.PgError](err); ok {
			_ = admin.Exec(ctx, "ROLLBACK").Close()
			err = errors.New(strings.TrimSpace(raised.Message + "\n" + strings.TrimSpace(raised.Detail+"\n"+raised.Hint)))
		}
	}()
	if err := admin.Exec(ctx, "BEGIN; DO $begin$"+Part("begin")+"$begin$").Close(); err != nil {
		return "", err
	}
	if err := send(ctx, admin, variables); err != nil {
		return "", err
	}
	results, err := admin.Exec(ctx, block+"; SELECT current_setting('pgreadonly.report'); COMMIT").ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[1].Rows[0][0]), nil
}

// send passes the variables by COPY. A statement's text and parameters may be logged, and only a superuser can stop that.
func send(ctx context.Context, admin *pgconn.PgConn, variables Variables) error {
	line, err := json.Marshal(struct {
		Variables
		Flags  bool   `json:"flags"`
		Marker string `json:"marker"`
	}{variables, true, Part("marker")})
	if err != nil {
		return err
	}
	if err := admin.Exec(ctx, "CREATE TEMPORARY TABLE pgreadonly_variables (line text)").Close(); err != nil {
		return err
	}
	escaped := strings.ReplaceAll(string(line), `\`, `\\`)
	if _, err := admin.CopyFrom(ctx, strings.NewReader(escaped+"\n"), "COPY pgreadonly_variables FROM STDIN"); err != nil {
		return err
	}
	return admin.Exec(ctx, `SELECT set_config('pgreadonly.variables', line, true) IS NULL FROM pgreadonly_variables;
		DROP TABLE pgreadonly_variables`).Close()
}
