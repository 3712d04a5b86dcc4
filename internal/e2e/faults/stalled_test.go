//go:build linux

package faults_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// stall sends the start of a request, and then neither writes nor reads. Small segments keep the kernel's buffers as
// small as on a real network, so that what is unread stays with the server.
func stall(t *testing.T, s *servertest.Server, length int, body string) {
	t.Helper()
	dialer := net.Dialer{Control: func(_, _ string, conn syscall.RawConn) error {
		return conn.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1400)
			_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096)
		})
	}}
	conn, err := dialer.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	servertest.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	servertest.Check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	// The write fails if the server has dropped this client already.
	_, _ = io.WriteString(conn, fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", length, body))
}

func awaitCalls(t *testing.T, s *servertest.Server, calls int) {
	t.Helper()
	servertest.Eventually(t, fmt.Sprint(calls, " calls have ended"), func() bool { return strings.Count(s.Log(), "msg=call ") >= calls })
}

// wantOthersServed tries messages and results of each size. Any that waited for a stalled client would end as busy.
func wantOthersServed(t *testing.T, s *servertest.Server) {
	t.Helper()
	other := withoutSession(t, s)
	for _, size := range []int{200, 20_000, 140_000, maxMessage} {
		servertest.WantAll(t, other.post(t.Context(), messageOfSize(1, size)).body, "[[1]]")
	}
	servertest.WantAll(t, other.post(t.Context(), callMessage(1, fullSize)).body, "Stopped after")
	wantSmallPeak(t, s)
}

func TestStalledUploadsHurtNobodyElse(t *testing.T) {
	d := pgtest.New(t)
	for _, c := range []struct{ clients, sent int }{{2, 140_000}, {600, 140_000}, {30, 3 << 20}} {
		t.Run(fmt.Sprintf("%d after %d bytes", c.clients, c.sent), func(t *testing.T) {
			s := measured(d).Serve(t)
			for range c.clients {
				stall(t, s, maxMessage, strings.Repeat(" ", c.sent))
			}
			wantOthersServed(t, s)
		})
	}
}

func TestClientsThatNeverReadHurtNobodyElse(t *testing.T) {
	s := measured(pgtest.New(t)).Serve(t)
	message := callMessage(1, fullSize)
	for round := range 10 {
		for range 40 {
			stall(t, s, len(message), message)
		}
		awaitCalls(t, s, 40*(round+1))
	}
	wantOthersServed(t, s)
}

func TestSSEStreamsThatAreNeverReadHurtNobodyElse(t *testing.T) {
	s := measured(pgtest.New(t), "--sse").Serve(t)
	reading := openSSE(t, s)
	for stream := range 4 {
		unread := openSSE(t, s)
		for id := range 100 {
			unread.post(t.Context(), callMessage(id, fullSize))
		}
		awaitCalls(t, s, 101*stream+100)
		// More than the stream may have open, which must keep only this client waiting.
		ctx, leave := context.WithCancel(t.Context())
		for id := range 30 {
			unread.start(ctx, messageOfSize(100+id, 20_000))
		}
		reading.post(t.Context(), callMessage(1, fullSize))
		servertest.WantAll(t, reading.next(), "Stopped after")
		leave()
	}
	wantOthersServed(t, s)
}
