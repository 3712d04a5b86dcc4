// Package relay stands between a client and a TCP server on loopback. It counts round trips, and can play a distant
// server or one that has stopped answering.
package relay

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Relay forwards each connection that it accepts to one target.
type Relay struct {
	target   *net.TCPAddr
	oneWay   time.Duration
	listener *net.TCPListener
	trips    atomic.Int64
	// drops counts the calls of Drop.
	drops atomic.Int64

	accepting, joined sync.WaitGroup

	mutex sync.Mutex
	// thawed is nil unless the relay is frozen.
	thawed chan struct{}
	// links ends the connections accepted since the last Cut.
	links context.Context
	cut   context.CancelFunc
}

// Start listens on a free port. The delay is added to each round trip, half each way, and does not limit throughput.
func Start(target string, delay time.Duration) (*Relay, error) {
	address, err := net.ResolveTCPAddr("tcp", target)
	if err != nil {
		return nil, fmt.Errorf("reading the relay's target: %w", err)
	}
	if !address.IP.IsLoopback() {
		return nil, fmt.Errorf("the relay's target must be on loopback, and %s is not", target)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("starting the relay: %w", err)
	}
	r := &Relay{target: address, oneWay: delay / 2, listener: listener}
	r.links, r.cut = context.WithCancel(context.Background())
	r.accepting.Go(r.accept)
	return r, nil
}

// Address returns the host and port that clients connect to.
func (r *Relay) Address() string { return r.listener.Addr().String() }

// RoundTrips returns how often, over all connections, a client has spoken first or spoken again after an answer.
func (r *Relay) RoundTrips() int { return int(r.trips.Load()) }

// Freeze holds back everything, on old and new connections alike, until Thaw.
func (r *Relay) Freeze() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.thawed == nil {
		r.thawed = make(chan struct{})
	}
}

// Thaw delivers what was held back, and carries on.
func (r *Relay) Thaw() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.thawed != nil {
		close(r.thawed)
		r.thawed = nil
	}
}

// Drop silently discards all that the open connections carry from now on, as a firewall does that has forgotten them.
func (r *Relay) Drop() { r.drops.Add(1) }

// Cut ends the open connections with no word from the server, as a crash or a firewall would. New ones still work.
func (r *Relay) Cut() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cut()
	r.links, r.cut = context.WithCancel(context.Background())
}

// Close ends every connection and waits until the relay has stopped.
func (r *Relay) Close() {
	_ = r.listener.Close()
	r.accepting.Wait()
	r.Cut()
	r.joined.Wait()
}

func (r *Relay) accept() {
	for {
		client, err := r.listener.AcceptTCP()
		if err != nil {
			return
		}
		r.mutex.Lock()
		links := r.links
		r.mutex.Unlock()
		r.joined.Go(func() { r.join(links, client) })
	}
}
