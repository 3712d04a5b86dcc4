package servertest

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience is how long a test waits for something that should happen at once. It is a guard against hangs, and so
// is generous.
const patience = time.Minute

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// Server is a running binary.
type Server struct {
	*exec.Cmd
	// URL is where a server from Serve answers, with no path.
	URL string

	log    lockedBuffer
	exited chan struct{}
}

type lockedBuffer struct {
	sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.buffer.Write(p)
}

// Launch starts a prepared command. When the test ends, the server is stopped and must not have met a data race.
func Launch(t testing.TB, cmd *exec.Cmd) *Server {
	t.Helper()
	s := &Server{Cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr = &s.log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		s.ExitStatus(t)
		if log := s.Log(); strings.Contains(log, "DATA RACE") {
			t.Error(log)
		} else if t.Failed() {
			t.Logf("the end of the server's log:\n%s", log[max(0, len(log)-2000):])
		}
	})
	return s
}

var endpoint = regexp.MustCompile(`endpoint[=":]+(https?://[^/]+)/mcp`)

// Serve starts the binary on a free port, unless Args gives one, and waits until it listens.
func (p Program) Serve(t testing.TB) *Server {
	t.Helper()
	p.Args = append([]string{"--port", "0"}, p.Args...)
	s := Launch(t, p.Command(t))
	Eventually(t, "the server listens", func() bool { return s.HasExited() || endpoint.MatchString(s.Log()) })
	match := endpoint.FindStringSubmatch(s.Log())
	if match == nil {
		t.Fatal("the server did not start")
	}
	s.URL = match[1]
	return s
}

// Log returns what the server has written to standard error so far.
func (s *Server) Log() string {
	s.log.Lock()
	defer s.log.Unlock()
	return s.log.buffer.String()
}

// AwaitLog waits until the log holds the text.
func (s *Server) AwaitLog(t testing.TB, text string) {
	t.Helper()
	Eventually(t, "the log holds "+text, func() bool { return strings.Contains(s.Log(), text) })
}

// HasExited reports whether the process has ended.
func (s *Server) HasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// ExitStatus waits for the process to end.
func (s *Server) ExitStatus(t testing.TB) int {
	t.Helper()
	select {
	case <-s.exited:
	case <-time.After(patience):
		_ = s.Process.Kill()
		t.Error("the server did not exit")
		<-s.exited
	}
	return s.ProcessState.ExitCode()
}
