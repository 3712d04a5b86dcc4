package transport

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const hangupInterval = 200 * time.Millisecond

// stdio is the conversation on standard input and output.
type stdio struct {
	*conversation
	server  *Server
	toolset string
	lines   *bufio.Reader
	// idle wakes a worker that has no request, to read the next.
	idle chan struct{}
	// ended gets the reason why there is no more input.
	ended chan error
}

// ServeStdio answers one client until its input or ctx ends, and then finishes what it has received.
func (s *Server) ServeStdio(ctx context.Context, toolset string, in io.Reader, out *os.File) error {
	c := &stdio{
		conversation: newConversation(context.WithoutCancel(ctx), func(r *reply) error { return r.writeTo(out, "", "") }),
		server:       s, toolset: toolset, lines: bufio.NewReaderSize(in, 64<<10), idle: make(chan struct{}), ended: make(chan error, 1),
	}
	defer c.finish()
	go c.abandonOnHangup(out)
	go c.work()
	select {
	case err := <-c.ended:
		if !errors.Is(err, io.EOF) {
			return fmt.Errorf("reading standard input: %w", err)
		}
	case <-ctx.Done():
	case <-c.ctx.Done():
	}
	return nil
}

// work reads a request and answers it itself, while another worker reads on. To hand over the request instead would
// put a thread's wake-up and a new stack's growth in the way of each call.
func (c *stdio) work() {
	for {
		x, err := c.next()
		if err != nil {
			c.ended <- err
			return
		}
		select {
		case c.idle <- struct{}{}:
		default:
			go c.work()
		}
		c.answer(x)
		select {
		case <-c.idle:
		case <-c.ctx.Done():
			return
		}
	}
}

// next reads up to the next line that needs a reply, and starts on it.
func (c *stdio) next() (*exchange, error) {
	for {
		line, tooLong, err := readLine(c.lines)
		switch {
		case err != nil:
			return nil, err
		case tooLong:
			c.reply(failed(invalidRequest("the line is longer than %d bytes", maxInput)))
		case len(bytes.TrimSpace(line)) > 0:
			x := c.server.receive(sender{endpoint: c.server.endpoint(c.toolset), session: session{id: "stdio"}}, line)
			if len(x.requests) == 0 {
				continue
			}
			if !c.start(c.ctx, x) {
				return nil, io.EOF
			}
			return x, nil
		}
	}
}

// abandonOnHangup tells a client that has died from one that has only closed our input and awaits its answers.
func (c *conversation) abandonOnHangup(out *os.File) {
	for !hungUp(out) {
		select {
		case <-time.After(hangupInterval):
		case <-c.ctx.Done():
			return
		}
	}
	c.abandon()
}

// readLine reads past a line that is too long without keeping it.
func readLine(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	for more := true; more && err == nil; {
		var part []byte
		part, more, err = lines.ReadLine()
		if tooLong = tooLong || len(line)+len(part) > maxInput; !tooLong {
			line = append(line, part...)
		}
	}
	if len(line) > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return line, tooLong, err
}
