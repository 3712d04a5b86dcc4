package main

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// npx runs us through sh and passes its signals only to that. Debian's sh then exits without passing them on, so we
// take the shell's end as SIGTERM. The request belongs to a thread, and init runs on the one that never exits.
func init() {
	if strings.Trim(os.Getenv("npm_lifecycle_script"), `"'`) == "pgreadonly" {
		_ = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGTERM), 0, 0, 0) // It fails only for an unknown signal.
	}
}
