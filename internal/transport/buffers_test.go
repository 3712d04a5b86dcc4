package transport

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheClientThatIsDroppedIsOneThatHasStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &New(Options{}).buffers
		var dropped []string
		hold := func(name string, size int) *holder {
			h := b.open(func() { dropped = append(dropped, name) })
			h.add(size)
			time.Sleep(time.Second)
			return h
		}
		small, moving, stalled := hold("small", 100), hold("moving", 3<<20), hold("stalled", 3<<20)
		moving.progress()
		for len(dropped) == 0 {
			b.open(func() { dropped = append(dropped, "new") }).add(1 << 20)
		}
		if !slices.Equal(dropped, []string{"stalled"}) || !stalled.close() || moving.close() || small.close() {
			t.Errorf("dropped %v", dropped)
		}
	})
}

func TestBuffersStayWithinTheLimitAndEndEmpty(t *testing.T) {
	random, b := rand.New(rand.NewPCG(3, 4)), &New(Options{}).buffers
	holders, sizes, drops := make([]*holder, 40), make([][]int, 40), 0
	for i := range holders {
		holders[i] = b.open(func() { drops++ })
	}
	for range 10_000 {
		switch i := random.IntN(len(holders)); {
		case random.IntN(10) == 0:
			holders[i].close()
			holders[i], sizes[i] = b.open(func() { drops++ }), nil
		case random.IntN(3) == 0 && len(sizes[i]) > 0:
			holders[i].remove(sizes[i][0])
			sizes[i] = sizes[i][1:]
		default:
			size := 1 + random.IntN(6<<20)
			holders[i].add(size)
			sizes[i] = append(sizes[i], size)
		}
		if b.total > maxBuffered || b.total < 0 {
			t.Fatalf("%d bytes are held", b.total)
		}
	}
	for _, h := range holders {
		h.close()
	}
	if b.total != 0 || len(b.holders) != 0 || drops == 0 {
		t.Errorf("%d bytes and %d holders are left, after %d drops", b.total, len(b.holders), drops)
	}
}
