package faults_test

import (
	"io"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestStdioAnswersWhatItHasReceivedAndThenExits(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, gate)
	s, requests, answers := servertest.With(d.Reader.URL, noTimeout).Pipes(t)
	send(t, requests, initialize, "")
	for id := range 20 {
		send(t, requests, callMessage(id+1, gated))
	}
	_, err := io.WriteString(requests, callMessage(21, "SELECT 'no newline'"))
	servertest.Check(t, err)
	servertest.Check(t, requests.Close())
	awaitWaiting(t, d, 8)
	openGate(t, d)

	all := readAll(t, answers)
	if servertest.WantAll(t, all, "no newline"); strings.Count(all, "passed") != 20 || strings.Count(all, "\n") != 22 {
		t.Errorf("the answers are:\n%s", all)
	}
	wantCleanExit(t, s)
}

func TestStdioRefusesALineOverFourMiBAndReadsOn(t *testing.T) {
	t.Parallel()
	s, requests, answers := servertest.With(pgtest.New(t).Reader.URL).Pipes(t)
	send(t, requests, messageOfSize(1, maxMessage+1), "not JSON", messageOfSize(2, maxMessage))
	servertest.Check(t, requests.Close())
	all := readAll(t, answers)
	servertest.WantAll(t, all, "longer than 4194304 bytes", "-32700", `"id":2`, "[[1]]")
	servertest.WantNone(t, all, `"id":1`)
	wantCleanExit(t, s)
}
