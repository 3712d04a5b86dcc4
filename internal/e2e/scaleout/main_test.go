//go:build scaleout

// Package scaleout tests several instances behind nginx, and failover from a standby.
package scaleout

import (
	"os"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }
