package main

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/testing/relay"
)

const (
	distance = 20 * time.Millisecond
	// A count does not vary as a time does, and each round waits for seconds.
	maxTripRounds = 3
)

var roundTrips = measure{"RT", (*trial).countRoundTrips}

func (t *trial) countRoundTrips(ctx context.Context) error {
	var servers []*server
	relays := map[string]*relay.Relay{}
	for _, who := range t.entrants() {
		r, err := relay.Start(fmt.Sprint("127.0.0.1:", t.Port), distance)
		if err != nil {
			return err
		}
		t.atEnd(r.Close)
		s, err := t.start(ctx, who, int(netip.MustParseAddrPort(r.Address()).Port()))
		if err != nil {
			return err
		}
		servers, relays[who] = append(servers, s), r
	}
	for _, s := range servers {
		if _, err := t.askQuestion(s); err != nil {
			return err
		}
	}
	trips, times := map[string][]float64{}, map[string][]float64{}
	for range min(t.rounds, maxTripRounds) {
		if err := idle(ctx); err != nil {
			return err
		}
		for _, s := range servers {
			before := relays[s.who].RoundTrips()
			took, err := t.askQuestion(s)
			if err != nil {
				return err
			}
			trips[s.who] = append(trips[s.who], float64(relays[s.who].RoundTrips()-before))
			times[s.who] = append(times[s.who], milliseconds(took))
		}
	}
	t.record(trips)
	t.noteEach("ms", times)
	return nil
}

func (t *trial) askQuestion(s *server) (took time.Duration, _ error) {
	all, _, err := t.batch(s, max(t.steps[s.who], 1))
	for _, e := range all {
		took += e.took
	}
	return took, err
}
