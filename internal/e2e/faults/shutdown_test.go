//go:build unix

package faults_test

import (
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestSIGTERMLetsRunningCallsFinish(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*testing.T, string) *servertest.Client{
		"on Streamable HTTP": func(t *testing.T, url string) *servertest.Client { return servertest.With(url, noTimeout).HTTP(t) },
		"on stdio":           func(t *testing.T, url string) *servertest.Client { return servertest.With(url, noTimeout).Stdio(t) },
		"on SSE": func(t *testing.T, url string) *servertest.Client {
			return servertest.With(url, noTimeout, "--sse").Serve(t).ConnectSSE(t, "/mcp/sse")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := pgtest.New(t, gate)
			c := connect(t, d.Reader.URL)
			// The sleep keeps the call running well past the signal on stdio too, where nothing shows its arrival.
			reply := inBackground(t.Context(), c, gated+", pg_sleep(0.5)")
			awaitWaiting(t, d, 1)
			servertest.Check(t, c.Server.Process.Signal(syscall.SIGTERM))
			if c.Server.URL != "" {
				servertest.Eventually(t, "the port is closed", func() bool {
					conn, err := net.Dial("tcp", strings.TrimPrefix(c.Server.URL, "http://"))
					return err != nil || conn.Close() != nil
				})
			}
			openGate(t, d)
			reply().Want(t, "passed")
			wantCleanExit(t, c.Server)
		})
	}
}

func TestSIGTERMEndsTheServerWhenTheDatabaseHasStoppedAnswering(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	r, through := relayed(t, d.Reader.URL)
	c := connected(t, through, "--timeout=2s")
	reply := inBackground(t.Context(), c, endless)
	awaitWaiting(t, d, 1)
	r.Freeze()
	servertest.Check(t, c.Server.Process.Signal(syscall.SIGTERM))
	reply().WantError(t, "Timeout")
	wantCleanExit(t, c.Server)
}
