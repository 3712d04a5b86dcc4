package transport

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A session is one client of one caller. Nothing is stored for it but its running calls.
type session struct{ caller, id string }

type callKey struct {
	session
	requestID string
	// isText tells the ID "1" from the ID 1.
	isText bool
}

func keyOf(s session, id jsontext.Value) callKey {
	if id.Kind() == '"' {
		return callKey{s, textOf(id), true}
	}
	return callKey{s, string(id), false}
}

// runningCalls lets a cancel notification find its call.
type runningCalls struct{ cancels sync.Map }

// add refuses an ID that is in use. Without a session ID nothing tells clients apart, so no call is kept.
func (c *runningCalls) add(s session, id jsontext.Value, cancel context.CancelFunc) (forget func(), added bool) {
	if s.id == "" {
		return func() {}, true
	}
	key := any(keyOf(s, id))
	_, inUse := c.cancels.LoadOrStore(key, cancel)
	return func() { c.cancels.Delete(key) }, !inUse
}

func (c *runningCalls) cancel(s session, id jsontext.Value) {
	if cancel, found := c.cancels.Load(keyOf(s, id)); found {
		cancel.(context.CancelFunc)()
	}
}
