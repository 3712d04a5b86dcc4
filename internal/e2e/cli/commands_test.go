package cli_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestHelpAndVersion(t *testing.T) {
	t.Parallel()
	servertest.With("--help").Run(t).Want(t, 0, "pgreadonly [flags] [URL]")
	servertest.With("doctor", "-h").Run(t).Want(t, 0, "pgreadonly doctor [URL]")
	servertest.With("help", "demo").Run(t).Want(t, 0, "--load FILE")
	servertest.With("--version").Run(t).Want(t, 0, "pgreadonly ")
}

func TestSetupThenDoctorThenServe(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE t AS SELECT 1")
	role := d.As(d.Name+"_agent", "a-password")
	script := filepath.Join(t.TempDir(), "setup.sql")
	if err := os.WriteFile(script, []byte(servertest.With("setup").Run(t).Stdout), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := d.Admin.Run(t, "psql", "-X", "-f", script, "-v", "readonly_role="+role.Role, "-v", "readonly_password="+role.Password); err != nil {
		t.Fatal(err, output)
	}
	servertest.With("doctor", role.URL).Run(t).Want(t, 0, "Failures: 0.")
	servertest.With("doctor", d.Reader.URL).Run(t).Want(t, 0, "WARN missing-role-defaults", "Fix: ")
	servertest.With("doctor", d.Owner.URL).Run(t).Want(t, 1, "FAIL can-write-tables")
	servertest.With("doctor", d.Admin.URL).Run(t).Want(t, 1, "FAIL superuser")
	servertest.With("doctor", d.As(role.Role, "wrong").URL).Run(t).Want(t, 1, "FAIL cannot-connect")

	client := servertest.With(role.URL).HTTP(t)
	client.SQL(t, "SELECT * FROM t").WantRows(t, "[[1]]")
	client.Server.AwaitLog(t, "database="+d.Name+" role="+role.Role)
}

func TestPluginWritesAPackage(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "p.zip")
	servertest.With("plugin", "--url", "https://db.example.com/mcp", "--oauth", "-o", path).Run(t).Want(t, 0, "Wrote")
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	manifest, err := fs.ReadFile(archive, "plugin.json")
	if err != nil || !strings.Contains(string(manifest), "mcp_oauth") {
		t.Errorf("plugin.json: %s, %v", manifest, err)
	}
}
