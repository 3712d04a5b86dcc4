package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
)

var (
	startToHandshake = startTo(func(s *server, _ exchange) time.Duration { return s.initialized })
	startToQuery     = startTo(func(s *server, first exchange) time.Duration { return first.sent.Add(first.took).Sub(s.started) })
)

// startTo starts each server once in the usual way, which also warms the page cache. It then times runs of the
// very command that the process turned out to be, so no peer pays for its launcher's shell.
func startTo(moment func(s *server, first exchange) time.Duration) measure {
	return measure{"ms", func(t *trial, ctx context.Context) error {
		models, err := t.startAll(ctx)
		if err != nil {
			return err
		}
		times := map[string][]float64{}
		err = alternate(t.rounds, models, func(model *server) error {
			cmd, err := model.commandAgain(ctx)
			if err != nil {
				return err
			}
			model.asked++
			s := &server{who: model.who, ask: model.ask, asked: model.asked, cmd: cmd}
			if err := s.launch(ctx, t.Folder); err != nil {
				return err
			}
			defer s.stop()
			first, err := t.callOnce(s)
			times[s.who] = append(times[s.who], milliseconds(moment(s, first)))
			return err
		})
		t.record(times)
		return err
	}}
}

func (s *server) commandAgain(ctx context.Context) (*exec.Cmd, error) {
	program, programErr := os.Readlink(s.procFile("exe"))
	arguments, argumentsErr := os.ReadFile(s.procFile("cmdline"))
	env, envErr := os.ReadFile(s.procFile("environ"))
	split := func(list []byte) []string { return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00") }
	cmd := exec.CommandContext(ctx, program, split(arguments)[1:]...)
	cmd.Env = split(env)
	return cmd, errors.Join(programErr, argumentsErr, envErr)
}
