//go:build unix

package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// installation makes a folder of programs that only tell their version.
func installation(t *testing.T, version string) string {
	t.Helper()
	folder := t.TempDir()
	for _, program := range programs {
		script := "#!/bin/sh\necho '" + program + " (PostgreSQL) " + version + "'\n"
		if err := os.WriteFile(filepath.Join(folder, program), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAReleaseThatIsTooOldIsPassedOver(t *testing.T) {
	for _, version := range []string{"13.4 (Debian 13.4-1)", "19beta1"} {
		recent := installation(t, version)
		t.Setenv("PATH", installation(t, "9.6.24")+":"+installation(t, "12.20 (Homebrew)")+":"+recent)
		if found, err := Installed(""); err != nil || found != Binaries(recent) {
			t.Errorf("found %q, %v; want release %s in %s", found, err, version, recent)
		}
	}
}

func TestAReleaseThatIsTooOldIsRefusedInPGBIN(t *testing.T) {
	if _, err := Installed(installation(t, "12.20")); err == nil || !strings.Contains(err.Error(), "13 or later") {
		t.Errorf("got %v, want an error that names the oldest release", err)
	}
}
