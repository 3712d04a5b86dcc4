package demo

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

const endMark = "pgreadonly_ends_in"

var (
	psqlError = lazy.Regexp(`(?m)^psql:.*?(ERROR|FATAL|error): .*$`)
	// A dump from elsewhere names that server's roles and settings. Its tables and rows load without them.
	foreignToThisServer = lazy.Regexp(`ERROR:  (role ".*" (does not exist|already exists)|unrecognized configuration parameter)`)
)

// run feeds a script to psql as the superuser. If the script connects to another database, the demo follows it.
func (d *Database) run(ctx context.Context, name string, script io.Reader) error {
	psql, err := d.Binaries.Client(ctx, "psql", d.SuperuserURL(d.Name), "--no-psqlrc", "--quiet", "--file", "-")
	if err != nil {
		return err
	}
	var messages strings.Builder
	psql.Env = append(psql.Env, "LC_ALL=C", "LANGUAGE=C")
	psql.Stdin, psql.Stderr = io.MultiReader(script, strings.NewReader("\n\\echo "+endMark+" :DBNAME\n")), &messages
	output, err := psql.Output()
	for _, message := range psqlError().FindAllString(messages.String(), -1) {
		if !foreignToThisServer().MatchString(message) {
			return fmt.Errorf("loading %s: line %.500s", name, strings.TrimPrefix(message, "psql:<stdin>:"))
		}
	}
	if err != nil {
		return fmt.Errorf("loading %s: %w: %.500s", name, err, messages.String()+string(output))
	}
	_, rest, reachedEnd := strings.Cut(string(output), endMark+" ")
	if !reachedEnd {
		return fmt.Errorf("loading %s: psql stopped before its end", name)
	}
	d.Name, _, _ = strings.Cut(strings.ReplaceAll(rest, "\r", ""), "\n")
	return nil
}
