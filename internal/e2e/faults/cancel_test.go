package faults_test

import (
	"bufio"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestClosingARequestStopsItsBackend(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	s := servertest.With(d.Reader.URL, noTimeout, "--pool-size=1").Serve(t)
	for name, open := range streamablePeers {
		t.Run(name, func(t *testing.T) {
			p := open(t, s)
			ctx, abandon := context.WithCancel(t.Context())
			p.start(ctx, callMessage(1, endless))
			awaitWaiting(t, d, 1)
			abandon()
			awaitIdle(t, d)
			servertest.WantAll(t, p.post(t.Context(), callMessage(2, "SELECT 1")).body, "[[1]]")
		})
	}
}

func TestACancelNotificationStopsTheBackend(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	program := servertest.With(d.Reader.URL, noTimeout)
	s := servertest.With(d.Reader.URL, noTimeout, "--sse").Serve(t)

	t.Run("on Streamable HTTP", func(t *testing.T) {
		p := withSession(t, s)
		body := p.start(t.Context(), callMessage(1, endless))
		awaitWaiting(t, d, 1)
		p.post(t.Context(), cancelFirst)
		awaitIdle(t, d)
		servertest.WantAll(t, body(), "cancelled")
	})
	t.Run("on SSE", func(t *testing.T) {
		p := openSSE(t, s)
		p.post(t.Context(), callMessage(1, endless))
		awaitWaiting(t, d, 1)
		p.post(t.Context(), cancelFirst)
		awaitIdle(t, d)
		servertest.WantAll(t, p.next(), "cancelled")
	})
	t.Run("on stdio", func(t *testing.T) {
		_, requests, answers := program.Pipes(t)
		send(t, requests, initialize, callMessage(1, endless))
		awaitWaiting(t, d, 1)
		send(t, requests, cancelFirst, callMessage(2, "SELECT 1"))
		awaitIdle(t, d)
		servertest.Check(t, requests.Close())
		servertest.WantAll(t, readAll(t, answers), "cancelled", "[[1]]")
	})
	t.Run("on stdio, right behind its call", func(t *testing.T) {
		_, requests, answers := program.Pipes(t)
		lines := bufio.NewScanner(answers)
		for range 10 {
			send(t, requests, callMessage(2, "SELECT 1"))
			lines.Scan()
			servertest.WantAll(t, lines.Text(), "[[1]]")
			send(t, requests, callMessage(1, endless), cancelFirst)
			lines.Scan()
			servertest.WantAll(t, lines.Text(), "cancelled")
		}
		awaitIdle(t, d)
	})
}

func TestClosingAnSSEStreamStopsItsBackendsAndNoOthers(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, gate)
	s := servertest.With(d.Reader.URL, noTimeout, "--sse").Serve(t)
	leaves, stays := openSSE(t, s), openSSE(t, s)
	leaves.post(t.Context(), callMessage(1, endless))
	leaves.post(t.Context(), callMessage(2, endless))
	stays.post(t.Context(), callMessage(1, gated))
	awaitWaiting(t, d, 3)
	servertest.Check(t, leaves.stream.Close())
	awaitWaiting(t, d, 1)
	openGate(t, d)
	servertest.WantAll(t, stays.next(), "passed")
	awaitIdle(t, d)
}

func TestAStdioClientThatDiesStopsItsBackends(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		calls       int
		closesInput bool
	}{
		"with one call":                         {1, true},
		"with more calls than are read at once": {300, true},
		"while another process keeps our input": {1, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := pgtest.New(t)
			s, requests, answers := servertest.With(d.Reader.URL, noTimeout).Pipes(t)
			for id := range c.calls {
				send(t, requests, callMessage(id, endless))
			}
			awaitWaiting(t, d, min(c.calls, 8))
			// A process that dies shows only as the closing of its pipes.
			if servertest.Check(t, answers.Close()); c.closesInput {
				servertest.Check(t, requests.Close())
			}
			wantCleanExit(t, s)
			awaitIdle(t, d)
			servertest.WantNone(t, s.Log(), "outcome=busy")
		})
	}
}

func TestOneClientCannotCancelAnothersCall(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, gate)
	s := servertest.With(d.Reader.URL, noTimeout, "--sse").Serve(t)
	var bodies []func() string
	others := []peer{openSSE(t, s).peer}
	for _, open := range streamablePeers {
		bodies = append(bodies, open(t, s).start(t.Context(), callMessage(1, gated)), open(t, s).start(t.Context(), callMessage(1, gated)))
		others = append(others, open(t, s))
	}
	stream := openSSE(t, s)
	stream.post(t.Context(), callMessage(1, gated))
	bodies = append(bodies, stream.next)
	awaitWaiting(t, d, len(bodies))

	// Requests without a session are told apart by a counter, which must not pass for a session ID.
	for id := range strings.FieldsSeq("1 2 3 4 5 6 7 8 9 10 11 12") {
		others = append(others, peer{url: s.URL + "/mcp", header: http.Header{"Mcp-Session-Id": {id}}})
	}
	for _, other := range others {
		if answer := other.post(t.Context(), cancelFirst); answer.status != http.StatusAccepted {
			t.Errorf("the notification got %d: %s", answer.status, answer.body)
		}
	}
	openGate(t, d)
	for _, body := range bodies {
		servertest.WantAll(t, body(), "passed")
	}
}

func TestASessionIDDoesNotLetAnotherCallerCancel(t *testing.T) {
	t.Parallel()
	const first, second = "first-key-0123456789abcdef0123456789", "second-key-0123456789abcdef0123456789"
	d := pgtest.New(t, gate)
	s := servertest.Program{
		Args: []string{d.Reader.URL, noTimeout}, Env: []string{"PGREADONLY_ACCESS_KEYS=first:" + first + ",second:" + second},
	}.Serve(t)
	holder := func(key string) peer {
		return peer{url: s.URL + "/mcp", header: http.Header{"Mcp-Session-Id": {"shared"}, "Authorization": {"Bearer " + key}}}
	}
	body := holder(first).start(t.Context(), callMessage(1, gated))
	awaitWaiting(t, d, 1)
	if answer := holder(second).post(t.Context(), cancelFirst); answer.status != http.StatusAccepted {
		t.Errorf("the notification got %d: %s", answer.status, answer.body)
	}
	openGate(t, d)
	servertest.WantAll(t, body(), "passed")
}
