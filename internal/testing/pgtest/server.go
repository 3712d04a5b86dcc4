// Package pgtest gives tests a real PostgreSQL: one server per test binary, one database per test.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"
	"go.uber.org/goleak"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
)

const howToGetOne = `the tests need PostgreSQL 13 or later. Do one of these:
  - install it (apt install postgresql, brew install postgresql), or set PG_BIN to its bin folder
  - set PGREADONLY_TEST_URL to a superuser's URL on a server that tests may make databases and roles on
  - start Docker, for testcontainers`

var (
	superuserURL = sync.OnceValues(startServer)
	stopServer   = func() error { return nil }
)

// Main runs a package's tests, stops the server that they shared, and fails if they leaked a goroutine.
func Main(m *testing.M) int {
	status := m.Run()
	err := stopServer()
	if err == nil && status == 0 {
		err = goleak.Find(
			goleak.IgnoreAnyFunction("github.com/testcontainers/testcontainers-go.(*Reaper).connect.func1"),
			goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
			goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
		)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

func startServer() (string, error) {
	if os.Getenv("PGREADONLY_TEST_CONTAINER") != "" {
		return startContainer()
	}
	if url := os.Getenv("PGREADONLY_TEST_URL"); url != "" {
		return url, nil
	}
	binaries, err := cluster.Installed(os.Getenv("PG_BIN"))
	if err != nil {
		return "", err
	}
	if binaries == "" {
		return startContainer()
	}
	server, err := cluster.Launch(context.Background(), binaries, "max_connections=300", "max_locks_per_transaction=256")
	if err != nil {
		return "", err
	}
	stopServer = server.Remove
	return server.SuperuserURL("postgres"), nil
}

func startContainer() (url string, err error) {
	defer func() {
		// testcontainers panics when it finds no Docker.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("starting a container: %v", cause)
		}
	}()
	ctx := context.Background()
	container, err := postgres.Run(ctx, "postgres:18", postgres.WithPassword(rand.Text()), postgres.BasicWaitStrategies(),
		testcontainers.WithCmdArgs("-c", "max_connections=300", "-c", "max_locks_per_transaction=256"))
	stopServer = func() error { return testcontainers.TerminateContainer(container) }
	if err != nil {
		return "", fmt.Errorf("starting a container: %w", err)
	}
	return container.ConnectionString(ctx, "sslmode=disable")
}

var findBinaries = sync.OnceValues(func() (cluster.Binaries, error) {
	binaries, err := cluster.Installed(os.Getenv("PG_BIN"))
	if err != nil || binaries != "" {
		return binaries, err
	}
	return cluster.Download(context.Background())
})

// Binaries returns PostgreSQL's programs, found as the demo finds them.
func Binaries(t testing.TB) cluster.Binaries {
	t.Helper()
	binaries, err := findBinaries()
	if err != nil {
		t.Fatal(err)
	}
	return binaries
}

// OwnCluster starts a server for one test, which may stop or reconfigure it.
func OwnCluster(t testing.TB, settings ...string) *cluster.Cluster {
	t.Helper()
	server, err := cluster.Launch(t.Context(), Binaries(t), settings...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Remove(); err != nil {
			t.Error(err)
		}
	})
	return server
}
