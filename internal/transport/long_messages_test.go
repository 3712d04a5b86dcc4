package transport

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

func TestOneCallersLongMessagesHoldUpNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &New(Options{}).longMessages
		ann, bob := auth.Caller{Name: "ann", HasKey: true}, auth.Caller{Name: "bob", HasKey: true}
		want := func(caller auth.Caller, size int, acquired bool, wait time.Duration) {
			t.Helper()
			start := time.Now()
			if got := l.acquire(t.Context(), caller, size); got != acquired || time.Since(start) != wait {
				t.Errorf("%d bytes of %s: %v after %v", size, caller.Name, got, time.Since(start))
			}
		}
		want(ann, maxInput, true, 0)
		want(ann, maxInput, false, maxLongMessageWait)
		want(ann, 100_000, true, 0)
		want(bob, maxInput, true, 0)
		for range 1000 {
			want(ann, maxShortMessage, true, 0)
		}
		time.AfterFunc(time.Second, func() { l.release(ann, maxInput) })
		want(ann, maxInput, true, time.Second)
	})
}
