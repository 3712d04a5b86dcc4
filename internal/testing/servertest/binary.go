// Package servertest runs the built binary for tests, and talks to it through a real MCP client.
package servertest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

var (
	folder      string
	plainBinary = sync.OnceValues(func() (string, error) { return build("pgreadonly", "CGO_ENABLED=0") })
	raceBinary  = sync.OnceValues(func() (string, error) { return build("pgreadonly-race", "CGO_ENABLED=1", "-race") })
)

// Main is pgtest.Main for a package that also runs the binary.
func Main(m *testing.M) int {
	var err error
	if folder, err = os.MkdirTemp("", "pgreadonly-test-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(folder)
	return pgtest.Main(m)
}

func build(name, env string, flags ...string) (string, error) {
	// go test reuses a result until a file that the test looked at changes, so look at the source.
	for _, source := range []string{"cmd", "internal", "plugin", "setup", "sqlguard", "tools"} {
		_ = filepath.WalkDir(filepath.Join(pgtest.Root(), source), func(string, fs.DirEntry, error) error { return nil })
	}
	path := filepath.Join(folder, name)
	cmd := exec.Command("go", slices.Concat([]string{"build", "-ldflags=-s -w", "-o", path}, flags, []string{"./cmd/pgreadonly"})...)
	cmd.Dir, cmd.Env = pgtest.Root(), append(os.Environ(), env)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binary: %w\n%s", err, output)
	}
	return path, nil
}

// Program is one way to run the binary.
type Program struct {
	Args []string
	// Env is added to an environment that names no database and sets no flag.
	Env []string
	// Dir is the working folder. By default it is a new, empty one.
	Dir string
	// NoRace leaves the race detector out even under go test -race, for tests that measure memory.
	NoRace bool
}

// With returns a Program with the given arguments.
func With(args ...string) Program { return Program{Args: args} }

// Command prepares the binary, for a test that drives it by hand.
func (p Program) Command(t testing.TB) *exec.Cmd {
	t.Helper()
	binary := plainBinary
	if info, _ := debug.ReadBuildInfo(); !p.NoRace && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		binary = raceBinary
	}
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, p.Args...)
	if cmd.Dir = p.Dir; p.Dir == "" {
		cmd.Dir = t.TempDir()
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "PG_BIN=") && slices.ContainsFunc([]string{"PG", "READONLY_POSTGRES_", "POSTGRES_", "DATABASE_URL="},
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	cmd.Env = slices.Concat(inherited, []string{"GORACE=atexit_sleep_ms=0"}, p.Env)
	return cmd
}

// Exit is how a run of the binary ended.
type Exit struct {
	Stdout, Stderr string
	Status         int
}

// Want checks the exit status, and that the two outputs together hold each part.
func (e Exit) Want(t testing.TB, status int, parts ...string) {
	t.Helper()
	output := e.Stdout + e.Stderr
	if e.Status != status {
		t.Errorf("exit status = %d, want %d:\n%s", e.Status, status, output)
	}
	WantAll(t, output, parts...)
}

// Run runs the binary to its end, with nothing on its standard input.
func (p Program) Run(t testing.TB) Exit {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.Command(t)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// A server that was expected to refuse to start would otherwise run for ever.
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Exit{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
