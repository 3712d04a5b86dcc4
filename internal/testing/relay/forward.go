package relay

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	packetBytes = 64 << 10
	// maxInFlight bounds memory in one direction of one connection, as a TCP window would.
	maxInFlight = 1024
)

// packet is the bytes of one read. With no bytes it is the end of the stream.
type packet struct {
	data []byte
	due  time.Time
}

func (r *Relay) join(ctx context.Context, client *net.TCPConn) {
	defer client.Close()
	server, err := net.DialTCP("tcp", nil, r.target)
	if err != nil {
		return
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	var asking atomic.Bool
	drops := r.drops.Load()
	var directions sync.WaitGroup
	requests, answers := make(chan packet, maxInFlight), make(chan packet, maxInFlight)
	directions.Go(func() { r.collect(ctx, client, requests) })
	directions.Go(func() { r.collect(ctx, server, answers) })
	directions.Go(func() {
		r.deliver(ctx, requests, server, drops, func() {
			if !asking.Swap(true) {
				r.trips.Add(1)
			}
		})
		_ = server.CloseWrite()
	})
	directions.Go(func() {
		r.deliver(ctx, answers, client, drops, func() { asking.Store(false) })
		hangUp()
	})
	<-ctx.Done()
	_, _ = client.Close(), server.Close()
	directions.Wait()
}

// collect keeps reading while earlier packets wait, so that their delays overlap.
func (r *Relay) collect(ctx context.Context, from net.Conn, packets chan<- packet) {
	defer close(packets)
	buffer := make([]byte, packetBytes)
	for {
		n, err := from.Read(buffer)
		select {
		case packets <- packet{bytes.Clone(buffer[:n]), time.Now().Add(r.oneWay)}:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

func (r *Relay) deliver(ctx context.Context, packets <-chan packet, to net.Conn, drops int64, beforeWrite func()) {
	for p := range packets {
		time.Sleep(time.Until(p.due))
		if r.awaitThaw(ctx); len(p.data) == 0 || ctx.Err() != nil {
			return
		}
		if r.drops.Load() != drops {
			continue
		}
		beforeWrite()
		if _, err := to.Write(p.data); err != nil {
			return
		}
	}
}

func (r *Relay) awaitThaw(ctx context.Context) {
	r.mutex.Lock()
	thawed := r.thawed
	r.mutex.Unlock()
	if thawed != nil {
		select {
		case <-thawed:
		case <-ctx.Done():
		}
	}
}
