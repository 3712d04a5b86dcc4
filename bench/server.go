package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// server is one process that answers calls.
type server struct {
	who string
	ask func(i int) call
	cmd *exec.Cmd
	// port is 0 for a server on pipes.
	port   int
	bearer string

	version string
	started time.Time
	// initialized is how long after its start a server on pipes answered initialize.
	initialized time.Duration
	pipes       *pipeClient
	exited      chan struct{}
	// asked counts calls, so that each has new arguments.
	asked int
}

// launch starts the process with its log in the folder, and waits until it answers.
func (s *server) launch(ctx context.Context, folder string) error {
	log, err := os.CreateTemp(folder, "*.log")
	if err != nil {
		return err
	}
	defer log.Close()
	s.cmd.Stderr = log
	if s.port != 0 {
		s.cmd.Stdout = log
	} else if err := s.openPipes(); err != nil {
		return err
	}
	s.started = time.Now()
	if err := s.cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", s.who, err)
	}
	s.exited = make(chan struct{})
	go func() {
		_ = s.cmd.Wait() // It is killed, or its log says why it ended.
		close(s.exited)
	}()
	if err := s.awaitReady(ctx); err != nil {
		s.stop()
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("starting %s: %w\n%s", s.who, err, tail(output))
	}
	return nil
}

func (s *server) openPipes() error {
	requests, err := s.cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := s.cmd.StdoutPipe()
	s.pipes = &pipeClient{requests: requests, replies: bufio.NewReaderSize(replies, readBuffer), psql: s.who == psql}
	return err
}

func (s *server) awaitReady(ctx context.Context) (err error) {
	if s.who == psql {
		return nil
	}
	if s.pipes != nil {
		s.version, err = s.pipes.handshake()
		s.initialized = time.Since(s.started)
		return err
	}
	for {
		var c *httpClient
		if c, s.version, err = dial(s.port, s.bearer); err == nil {
			return c.Close()
		} else if !errors.Is(err, syscall.ECONNREFUSED) {
			return err
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// connect returns a client that has done its handshake. Each batch connects anew, as Node.js drops an idle connection.
func (s *server) connect() (client, error) {
	if s.pipes != nil {
		return s.pipes, nil
	}
	c, _, err := dial(s.port, s.bearer)
	return c, err
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill() // It may have ended already.
	<-s.exited
}
