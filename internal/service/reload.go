package service

import (
	"bytes"
	"context"
	"time"
)

const reloadInterval = 250 * time.Millisecond

// watch applies each new version of the config file. It reads the file rather than wait for events, which works
// alike for editors that rename, swapped symbolic links and network file systems.
func (s *runningServer) watch(ctx context.Context, applied []byte) {
	previous := applied
	for ticks := time.Tick(reloadInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		// A file that is gone reads as empty, and is reported once like any other bad edit.
		content, err := s.readFile()
		// Half a file may be valid and lack its authRequired, so a version must stand for two readings.
		settled := bytes.Equal(content, previous)
		if previous = content; !settled || bytes.Equal(content, applied) {
			continue
		}
		before := s.serving()
		if applied = content; err == nil {
			err = s.apply(content)
		}
		if err != nil {
			s.Log.Error("reload failed; the last good tools keep serving", "reason", err)
			continue
		}
		s.Log.Info("reloaded", "file", s.ConfigFile)
		go s.checkReloaded(ctx, s.serving().without(before))
	}
}

// checkReloaded does not stop the server over a privileged role, as a start would: the other sources still serve.
func (s *runningServer) checkReloaded(ctx context.Context, opened groups) {
	if err := s.checkConnections(ctx, opened); err != nil {
		s.Log.Error("a source refuses every call", "reason", err)
	}
}
