package connstring

import (
	"context"
	"os/exec"
	"syscall"
)

// shell hands cmd.exe the line as it is, since cmd.exe does not undo Go's quoting of arguments.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
