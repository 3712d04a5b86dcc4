// Command pgreadonly lets an AI agent explore and query a PostgreSQL database over MCP, and never change it.
package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/pgreadonly/pgreadonly/internal/display"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

//go:embed help
var helpPages embed.FS

var commands = map[string]func(context.Context, *settings) error{
	"serve":  runServe,
	"demo":   runDemo,
	"setup":  runSetup,
	"doctor": runDoctor,
	"invoke": runInvoke,
	"plugin": runPlugin,
}

// errReported ends the program with status 1 when the command has already said why.
var errReported = errors.New("reported")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal drains calls. A second one ends the program at once.
	context.AfterFunc(ctx, stop)
	// A closed pipe must be an error like any other, so that backends and the demo's server are stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	err := run(ctx, os.Args[1:])
	if err == nil {
		return
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "pgreadonly:", display.Safe(err.Error()))
	}
	os.Exit(1)
}

func run(ctx context.Context, args []string) error {
	s, err := parseSettings(args)
	switch {
	case err != nil:
		return err
	case s.help:
		page, _ := helpPages.ReadFile("help/" + s.command + ".txt")
		_, err = os.Stdout.Write(page)
		return err
	case s.version:
		_, err = fmt.Println("pgreadonly", version())
		return err
	}
	s.limitMemory()
	level, _ := s.level()
	s.service.Log, s.flushLog = telemetry.NewLog(os.Stderr, level, strings.EqualFold(s.loggingFormat, "json"))
	defer s.flushLog()
	return commands[s.command](ctx, s)
}

// release is set by GoReleaser. Other builds report what Go recorded.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
