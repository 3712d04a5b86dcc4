package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// exchange is one call, from its prepared bytes to its checked reply.
type exchange struct {
	call
	request, reply []byte
	sent           time.Time
	took           time.Duration
	textBytes      int
}

// batch makes as many calls on each client, and returns them with the time that all took together.
// Requests are encoded before the first clock starts, and replies are checked after the last has stopped.
func (t *trial) batch(s *server, each int) (all []exchange, took time.Duration, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", s.who, err)
		}
	}()
	clients := make([]client, max(t.clients, 1))
	for i := range clients {
		if clients[i], err = s.connect(); err != nil {
			return nil, 0, err
		}
		defer clients[i].Close()
		for range each {
			s.asked++
			c := s.ask(s.asked)
			message, err := encodeCall(s.who, s.asked, c)
			if err != nil {
				return nil, 0, err
			}
			all = append(all, exchange{call: c, request: clients[i].frame(message)})
		}
	}
	if took, err = send(clients, all, t.beforeCall); err != nil {
		return nil, 0, err
	}
	for i := range all {
		if all[i].textBytes, err = all[i].check(s.who, all[i].reply); err != nil {
			return nil, 0, err
		}
		if s.who == ours {
			t.largest = max(t.largest, all[i].textBytes)
		}
	}
	return all, took, nil
}

// send gives each client an equal run of the calls. The collector is off meanwhile, so that it takes no core from a server.
func send(clients []client, all []exchange, beforeCall func() error) (time.Duration, error) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	each := len(all) / len(clients)
	var group errgroup.Group
	start := time.Now()
	for i, c := range clients {
		group.Go(func() (err error) {
			for j := range each {
				e := &all[i*each+j]
				if err := beforeCall(); err != nil {
					return err
				}
				e.sent = time.Now()
				if e.reply, err = c.exchange(e.request); err != nil {
					return err
				}
				e.took = time.Since(e.sent)
			}
			return nil
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

func (t *trial) callOnce(s *server) (exchange, error) {
	all, _, err := t.batch(s, 1)
	if err != nil {
		return exchange{}, err
	}
	return all[0], nil
}

const turnTime = 120 * time.Millisecond

// warmUp keeps a server busy for a while, and returns how many calls on each client then fill a turn.
func (t *trial) warmUp(s *server) (int, error) {
	each, warmUpTime := 1, 400*time.Millisecond
	if slices.ContainsFunc(t.entrants(), isPeer) {
		warmUpTime = 1500 * time.Millisecond // Node.js compiles as it runs.
	}
	for spent := time.Duration(0); spent < warmUpTime; {
		runtime.GC()
		_, took, err := t.batch(s, each)
		if err != nil {
			return 0, err
		}
		spent += took
		each = max(1, int(time.Duration(each)*turnTime/took))
	}
	return each, nil
}

// alternate gives each server one turn in each round, with another going first each time.
func alternate(rounds int, servers []*server, turn func(*server) error) error {
	for round := range rounds {
		for i := range servers {
			runtime.GC()
			if err := turn(servers[(round+i)%len(servers)]); err != nil {
				return err
			}
		}
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
