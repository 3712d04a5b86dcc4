package source

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

func fixed(limit int) func() int { return func() int { return limit } }

func enter(t *testing.T, a *admission, caller string) *slot {
	t.Helper()
	return enterOn(t, a, "", caller)
}

func enterOn(t *testing.T, a *admission, database, caller string) *slot {
	t.Helper()
	s := a.newSlot(database, caller)
	if _, err := s.enter(); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestALoneCallerGetsEverySlotAndOneOfSeveralNeverTheLast(t *testing.T) {
	for shared, want := range map[bool]int{false: 8, true: 6} {
		a := newAdmission(fixed(8), shared)
		for range 20 {
			enter(t, a, "flood")
		}
		if a.taken != want || enter(t, a, "other").held != shared {
			t.Errorf("shared %v: the flood holds %d", shared, a.heldBy["flood"])
		}
	}
}

func TestAFloodOnManyDatabasesLeavesASlotForAnotherCaller(t *testing.T) {
	for databases := 1; databases <= 10; databases++ {
		a := newAdmission(fixed(8), true)
		a.addDatabase()
		for i := range 40 {
			enterOn(t, a, strconv.Itoa(i%databases), "flood")
		}
		if databases == 1 && !enterOn(t, a, "idle", "flood").held {
			t.Error("a flood on one database holds up another")
		}
		if !enterOn(t, a, "0", "other").held {
			t.Errorf("on %d databases the flood holds %d", databases, a.heldBy["flood"])
		}
	}
}

func TestCallersAreServedInRotation(t *testing.T) {
	a := newAdmission(fixed(1), false)
	var slots []*slot
	for _, caller := range []string{"a", "a", "a", "a", "b", "b", "c"} {
		slots = append(slots, enter(t, a, caller))
	}
	var order []string
	for range slots {
		running := slots[slices.IndexFunc(slots, func(s *slot) bool { return s.held })]
		order = append(order, running.key.caller)
		running.Release()
	}
	if strings.Join(order, "") != "aabcaba" {
		t.Error(order)
	}
}

func TestAQueueIsBounded(t *testing.T) {
	a := newAdmission(fixed(1), false)
	for range maxQueued + 1 {
		enter(t, a, "")
	}
	if _, err := a.newSlot("", "").enter(); !db.Busy.Is(err) {
		t.Error(err)
	}
}

func TestInAnyOrderNoSlotIsLostOverdrawnOrLeftIdle(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		a := newAdmission(fixed(1+random.IntN(8)), seed%2 == 0)
		a.severalDatabases = seed%4 < 2
		var slots []*slot
		for step := 0; step < 200 || len(slots) > 0; step++ {
			if step < 200 && (len(slots) == 0 || random.IntN(5) < 3) {
				slots = append(slots, enterOn(t, a, strconv.Itoa(random.IntN(3)), strconv.Itoa(random.IntN(4))))
			} else {
				i := random.IntN(len(slots))
				if err := slots[i].giveUp(cancelled); err != nil && !errors.Is(err, db.ErrCancelled) {
					t.Fatal(err)
				}
				slots[i].Release()
				slots = slices.Delete(slots, i, i+1)
			}
			held := len(slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return !s.held }))
			if held != a.taken || held > a.limit() || slices.ContainsFunc(a.waiting, a.admits) {
				t.Fatalf("seed %d: %d held, %d taken of %d, %d callers wait", seed, held, a.taken, a.limit(), len(a.waiting))
			}
		}
		if len(a.shares)+len(a.heldBy) > 0 {
			t.Fatalf("seed %d: %d callers are remembered", seed, len(a.shares))
		}
	}
}
