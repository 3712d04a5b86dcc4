//go:build linux

package faults_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const maxMemory = 100_000_000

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
	if t.Logf("peak memory: %d MB", kibibytes<<10/1e6); kibibytes<<10 >= maxMemory {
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

// A tally checks the answers to a burst. Some may be busy on a slow machine, but the test must have had its load.
type tally struct {
	t      *testing.T
	served atomic.Int64
}

func wantServed(t *testing.T, atLeast int64) *tally {
	answers := &tally{t: t}
	t.Cleanup(func() {
		if t.Logf("%d served", answers.served.Load()); answers.served.Load() < atLeast {
			t.Errorf("fewer than %d were served", atLeast)
		}
	})
	return answers
}

func (c *tally) add(body, part string) {
	c.t.Helper()
	if strings.Contains(body, part) {
		c.served.Add(1)
	} else if !strings.Contains(body, "busy") {
		c.t.Errorf("neither %q nor busy: %.1000s", part, body)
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
			s, answers := measured(d).Serve(t), wantServed(t, 10)
			atOnce(200, func(id int) {
				answers.add(withoutSession(t, s).post(t.Context(), callMessage(id, c.sql)).body, c.want)
			})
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
		lines, replies := bufio.NewReader(answers), wantServed(t, 100)
		for range 200 {
			line, _ := lines.ReadString('\n')
			replies.add(line, "Stopped after")
		}
		wantSmallPeak(t, s)
	})
	t.Run("on SSE", func(t *testing.T) {
		s := measured(d, "--sse").Serve(t)
		p, replies := openSSE(t, s), wantServed(t, 100)
		posted := make(chan struct{})
		go func() {
			defer close(posted)
			atOnce(200, func(id int) { p.post(t.Context(), callMessage(id+1, fullSize)) })
		}()
		for range 200 {
			replies.add(p.next(), "Stopped after")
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
		s, answers := measured(d).Serve(t), wantServed(t, 2)
		atOnce(clients, func(int) { answers.add(withoutSession(t, s).post(t.Context(), message).body, "[[1]]") })
		wantSmallPeak(t, s)
	})
	t.Run("on SSE", func(t *testing.T) {
		s := measured(d, "--sse").Serve(t)
		var peers [clients]ssePeer
		for id := range peers {
			peers[id] = openSSE(t, s)
		}
		answers := wantServed(t, 2)
		atOnce(clients, func(id int) {
			answer := peers[id].post(t.Context(), message).body
			if answer == "" {
				answer = peers[id].next()
			}
			answers.add(answer, "[[1]]")
		})
		wantSmallPeak(t, s)
	})
	t.Run("on stdio", func(t *testing.T) {
		s, requests, answers := measured(d).Pipes(t)
		for id := range clients {
			send(t, requests, messageOfSize(id, maxMessage))
		}
		send(t, requests, strings.Repeat("x", maxMemory))
		lines, replies := bufio.NewScanner(answers), wantServed(t, clients)
		for range clients + 1 {
			if lines.Scan(); !strings.Contains(lines.Text(), "the line is longer") {
				replies.add(lines.Text(), "[[1]]")
			}
		}
		wantSmallPeak(t, s)
	})
}

func TestAbsurdMessagesAreRefusedInLittleMemory(t *testing.T) {
	s := measured(pgtest.New(t)).Serve(t)
	filled := func(format, item string) string {
		return fmt.Sprintf(format, strings.Repeat(item, (maxMessage-200)/len(item)))
	}
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute_readonly_sql",`
	for name, c := range map[string]struct{ message, want string }{
		"objects in an argument": {filled(call+`"arguments":{"sql":"SELECT 1","a":[%s{}]}}}`, `{"a":1},`), "more than 100000"},
		"arguments":              {filled(call+`"arguments":{%s"sql":"SELECT 1"}}}`, `"a":1,`), "more than 100000"},
		"objects in _meta":       {filled(call+`"_meta":{"a":[%s{}]}}}`, `{},`), "more than 100000"},
		"members of the message": {filled(call+`"arguments":{"sql":"SELECT 1"}},%s"b":1}`, `"a":1,`), "[[1]]"},
		"objects in a handshake": {filled(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{"experimental":{"a":[%s{}]}}}}`, `{},`), "only a tool call"},
		"a batch":                {filled(`[%s{}]`, `{},`), "at most 100"},
		"brackets":               {filled(call+`"arguments":%s}}`, `[`), "not valid JSON"},
		"depth":                  {call + `"arguments":{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}}}", "levels deep"},
		"an ID":                  {filled(`{"jsonrpc":"2.0","id":"%s","method":"tools/call"}`, `x`), "id must be"},
		"a method":               {filled(`{"jsonrpc":"2.0","id":1,"method":"%s"}`, `x`), "only a tool call"},
		"a tool's name":          {filled(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%s"}}`, `x`), "not found"},
	} {
		atOnce(3, func(int) {
			if body := withoutSession(t, s).post(t.Context(), c.message).body; !strings.Contains(body, c.want) || len(body) > 1000 {
				t.Errorf("%s: %.1000s", name, body)
			}
		})
	}
	wantSmallPeak(t, s)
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
