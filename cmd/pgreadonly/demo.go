package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/demo"
)

const demoBanner = `
The demo is running. Ctrl-C removes everything.

  MCP endpoint  %[1]s/mcp
  Database      %[2]s

Try, in another terminal:

  curl -s %[1]s/mcp -H 'Content-Type: application/json' \
    -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_tables"}}'

  %[3]s invoke list_tables '%[2]s'

`

func runDemo(ctx context.Context, s *settings) (err error) {
	if len(s.arguments) > 0 {
		return errors.New("demo takes no arguments; give each SQL dump its own --load")
	}
	binaries, err := cluster.Installed(os.Getenv("PG_BIN"))
	if err == nil && binaries == "" {
		fmt.Fprintln(os.Stderr, "PostgreSQL 13 or later is not installed; fetching a pinned release, once.")
		binaries, err = cluster.Download(ctx)
	}
	if err != nil {
		return err
	}
	database, err := demo.Start(ctx, binaries, s.dumps)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Remove()) }()

	s.arguments = []string{database.URL(demo.Role, database.ReaderPassword, database.Name)}
	variables := map[string]string{
		ownPrefix + "_HOST":     "127.0.0.1",
		ownPrefix + "_PORT":     strconv.Itoa(database.Port),
		ownPrefix + "_DATABASE": database.Name,
		ownPrefix + "_USER":     demo.Role,
		ownPrefix + "_PASSWORD": database.ReaderPassword,
	}
	s.service.LookupEnv = func(name string) (string, bool) {
		if value, ours := variables[name]; ours {
			return value, true
		}
		return os.LookupEnv(name)
	}
	program, _ := os.Executable()
	s.server.Listening = func(base string) {
		s.flushLog()
		fmt.Fprintf(os.Stderr, demoBanner, base, database.ReaderURL, program)
	}
	return runServe(ctx, s)
}
