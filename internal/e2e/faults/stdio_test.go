package faults_test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"
	"time"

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

func TestAnUnreadStandardErrorHoldsUpNoCall(t *testing.T) {
	t.Parallel()
	cmd := servertest.With(pgtest.New(t).Reader.URL, "--stdio").Command(t)
	requests, err := cmd.StdinPipe()
	servertest.Check(t, err)
	answers, err := cmd.StdoutPipe()
	servertest.Check(t, err)
	unread, stderr, err := os.Pipe()
	servertest.Check(t, err)
	defer unread.Close()
	cmd.Stderr = stderr
	servertest.Check(t, cmd.Start())
	servertest.Check(t, stderr.Close())
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	// Each is refused with a log line of 2 KB. Together they overfill the pipe and the log's queue.
	refused := callMessage(1, "DROP TABLE "+strings.Repeat("a_long_name, ", 160))
	lines := bufio.NewScanner(answers)
	for range 2500 {
		if send(t, requests, refused); !lines.Scan() {
			t.Fatal("no answer")
		}
	}
	send(t, requests, callMessage(2, "SELECT 1"))
	lines.Scan()
	servertest.WantAll(t, lines.Text(), "[[1]]")

	log := bufio.NewScanner(unread)
	for !strings.Contains(log.Text(), "log lines dropped") {
		if !log.Scan() {
			t.Fatal("no drop was reported")
		}
	}
	servertest.WantAll(t, log.Text(), "count=")
	servertest.Check(t, requests.Close())
	servertest.Check(t, cmd.Wait())
}
