//go:build linux

package faults_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const mostMemory = 100_000_000

func measured(d *pgtest.Database, flags ...string) servertest.Program {
	return servertest.Program{Args: append(flags, d.Reader.URL, noTimeout), NoRace: true}
}

func wantSmallPeak(t *testing.T, s *servertest.Server) {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Pid))
	servertest.Check(t, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(line, &kibibytes)
	servertest.Check(t, err)
	if t.Logf("peak memory: %d MB", kibibytes<<10/1e6); kibibytes<<10 >= mostMemory {
		t.Error("that is over the limit")
	}
}

func atOnce(clients int, client func(id int)) {
	var all sync.WaitGroup
	for id := range clients {
		all.Go(func() { client(id) })
	}
	all.Wait()
}

// wantServed allows for a machine so slow that a call's turn never comes.
func wantServed(t *testing.T, body, part string) {
	t.Helper()
	if !strings.Contains(body, "The server is busy") {
		servertest.WantAll(t, body, part)
	}
}

func TestMemoryStaysSmallThroughLargeResults(t *testing.T) {
	d := pgtest.New(t)
	for name, c := range map[string]struct{ sql, want string }{
		"2 million rows":   {"SELECT n, md5(n::text) FROM (SELECT generate_series(1, 2000000)) AS s (n)", `"rowCount":500`},
		"500 rows of 1 MB": {"SELECT repeat('x', 1000000) FROM generate_series(1, 500)", db.CutMark},
		"a 100 MB value":   {"SELECT repeat(repeat('x', 1000), 100000)", "4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			client := measured(d).HTTP(t)
			servertest.WantAll(t, client.SQL(t, c.sql).Text, c.want)
			wantWorking(t, client)
			awaitIdle(t, d)
			wantSmallPeak(t, client.Server)
		})
	}
}

func TestSampleRowsWorksOnValuesOf100MB(t *testing.T) {
	d := pgtest.New(t, `CREATE TABLE huge AS
		SELECT value AS words, convert_to(value, 'UTF8') AS bytes, ARRAY[value] AS list FROM repeat(repeat('x', 1000), 100000) AS value`)
	c := measured(d).HTTP(t)
	c.Call(t, "sample_rows", servertest.Args{"table_name": "huge"}).
		Want(t, `"rowCount":1`, `[["xxx`, db.CutMark+`","\\x7878`, db.CutMark+`","{xxx`, db.CutMark+`"]]`)
	wantSmallPeak(t, c.Server)
}

const fullSize = "SELECT repeat('x', 600) FROM generate_series(1, 500)"

func TestMemoryStaysSmallThrough200ClientsAtOnce(t *testing.T) {
	d := pgtest.New(t, "CREATE TYPE pair AS (n int, word text)")
	for name, c := range map[string]struct{ sql, want string }{
		"a small result":                 {"SELECT 1", "[[1]]"},
		"a full-size result":             {fullSize, "Stopped after"},
		"a full-size result of markup":   {strings.Replace(fullSize, "'x'", "'<'", 1), "Stopped after"},
		"the longest SQL":                {"SELECT 1 WHERE 1 IN (1" + strings.Repeat(",1", 49_000) + ")", "[[1]]"},
		"rows just under 4 MiB":          {"SELECT repeat(repeat('x', 1000), 4190) FROM generate_series(1, 2)", db.CutMark},
		"such rows of a type of its own": {"SELECT (n, repeat(repeat('x', 1000), 4190))::pair FROM generate_series(1, 2) n", db.CutMark},
	} {
		t.Run(name, func(t *testing.T) {
			s := measured(d).Serve(t)
			atOnce(200, func(id int) {
				wantServed(t, withoutSession(t, s).post(t.Context(), callMessage(id, c.sql)).body, c.want)
			})
			servertest.WantAll(t, s.Log(), "outcome=ok")
			wantSmallPeak(t, s)
		})
	}
}

func TestMemoryStaysSmallThrough200FullSizeResultsOnOneStream(t *testing.T) {
	d := pgtest.New(t)
	t.Run("on stdio", func(t *testing.T) {
		s, requests, answers := measured(d).Pipes(t)
		for id := range 200 {
			send(t, requests, callMessage(id, fullSize))
		}
		lines := bufio.NewReader(answers)
		for range 200 {
			line, _ := lines.ReadString('\n')
			wantServed(t, line, "Stopped after")
		}
		wantSmallPeak(t, s)
	})
	t.Run("on SSE", func(t *testing.T) {
		s := measured(d, "--sse").Serve(t)
		p := openSSE(t, s)
		posted := make(chan struct{})
		go func() {
			defer close(posted)
			atOnce(200, func(id int) { p.post(t.Context(), callMessage(id+1, fullSize)) })
		}()
		for range 200 {
			wantServed(t, p.next(), "Stopped after")
		}
		<-posted
		wantSmallPeak(t, s)
	})
}

func TestMemoryStaysSmallThroughManyLargeMessagesAtOnce(t *testing.T) {
	const clients = 16
	d := pgtest.New(t)
	message := messageOfSize(1, maxMessage)
	t.Run("on Streamable HTTP", func(t *testing.T) {
		s := measured(d).Serve(t)
		atOnce(clients, func(int) { wantServed(t, withoutSession(t, s).post(t.Context(), message).body, "[[1]]") })
		wantSmallPeak(t, s)
	})
	t.Run("on SSE", func(t *testing.T) {
		s := measured(d, "--sse").Serve(t)
		var peers [clients]ssePeer
		for id := range peers {
			peers[id] = openSSE(t, s)
		}
		atOnce(clients, func(id int) {
			if answer := peers[id].post(t.Context(), message); answer.body != "" {
				servertest.WantAll(t, answer.body, "The server is busy")
				return
			}
			servertest.WantAll(t, peers[id].next(), "[[1]]")
		})
		wantSmallPeak(t, s)
	})
	t.Run("on stdio", func(t *testing.T) {
		s, requests, answers := measured(d).Pipes(t)
		for id := range clients {
			send(t, requests, messageOfSize(id, maxMessage))
		}
		send(t, requests, strings.Repeat("x", mostMemory))
		lines := bufio.NewScanner(answers)
		for range clients + 1 {
			lines.Scan()
			servertest.WantAll(t, lines.Text(), "jsonrpc")
		}
		wantSmallPeak(t, s)
	})
}

func TestMemoryStaysSmallThrough20000SessionsThatNeverClose(t *testing.T) {
	s := measured(pgtest.New(t)).Serve(t)
	atOnce(8, func(int) {
		for i := 0; i < 20_000/8 && !t.Failed(); i++ {
			servertest.WantAll(t, withoutSession(t, s).post(t.Context(), initialize).body, "serverInfo")
		}
	})
	wantSmallPeak(t, s)
}
