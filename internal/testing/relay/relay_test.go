package relay_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/pgreadonly/pgreadonly/internal/testing/relay"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// echo returns a relay to a server that repeats what it hears, and a connection through it.
func echo(t *testing.T, delay time.Duration) (*relay.Relay, net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	}()
	r, err := relay.Start(listener.Addr().String(), delay)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	conn, err := net.Dial("tcp", r.Address())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return r, conn
}

func exchange(conn net.Conn) error {
	if _, err := conn.Write([]byte{1}); err != nil {
		return err
	}
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestEachExchangeIsOneDelayedRoundTrip(t *testing.T) {
	const delay = 20 * time.Millisecond
	r, conn := echo(t, delay)
	started := time.Now()
	for range 3 {
		if err := exchange(conn); err != nil {
			t.Fatal(err)
		}
	}
	if elapsed := time.Since(started); r.RoundTrips() != 3 || elapsed < 3*delay {
		t.Errorf("%d round trips in %v", r.RoundTrips(), elapsed)
	}
}

func TestALongStreamArrivesWholeAndThenEnds(t *testing.T) {
	_, conn := echo(t, 10*time.Millisecond)
	sent := make([]byte, 8<<20)
	_, _ = rand.Read(sent)
	go func() {
		_, _ = conn.Write(sent)
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	if got, err := io.ReadAll(conn); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("got %d of %d bytes: %v", len(got), len(sent), err)
	}
}

func TestAFrozenRelayAnswersOnlyAfterAThaw(t *testing.T) {
	r, conn := echo(t, 0)
	r.Freeze()
	_ = conn.SetReadDeadline(time.Now().Add(50 * time.Millisecond))
	if err := exchange(conn); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("while frozen:", err)
	}
	r.Thaw()
	_ = conn.SetReadDeadline(time.Time{})
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Error("after the thaw:", err)
	}
}
