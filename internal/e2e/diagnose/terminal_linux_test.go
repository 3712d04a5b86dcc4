package diagnose_test

import (
	"fmt"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestOnATerminalFindingsReadAsText(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts, "CREATE INDEX copy ON accounts (id)")
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	servertest.Check(t, err)
	defer screen.Close()
	servertest.Check(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	servertest.Check(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	servertest.Check(t, err)

	cmd := servertest.With("invoke", "--diagnostics", "diagnose", `{"topic":"indexes"}`, d.Reader.URL).Command(t)
	cmd.Stdout = terminal
	servertest.Check(t, cmd.Start())
	servertest.Check(t, terminal.Close())
	text, _ := io.ReadAll(screen) // A terminal ends with an error, not with EOF.
	servertest.Check(t, cmd.Wait())
	servertest.WantAll(t, string(text), "\nNOTICE index-duplicate: public.copy\r\n", "DROP INDEX CONCURRENTLY public.copy;\r\n", "\nNot checked:")
	servertest.WantNone(t, string(text), "{")
}
