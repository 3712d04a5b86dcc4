package pgtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// PagilaFiles returns Pagila's dumps in the order to load them. It skips the test when there is no copy.
func PagilaFiles(t testing.TB) (paths []string) {
	t.Helper()
	home := filepath.Join(Root(), "testdata", "pagila")
	folder := cmp.Or(os.Getenv("PAGILA_DIR"), home)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(Root(), folder)
	}
	pins, err := os.ReadFile(filepath.Join(home, "SHA256SUMS"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"pagila-schema.sql", "pagila-data.sql"} {
		path := filepath.Join(folder, name)
		content, err := os.ReadFile(path)
		switch {
		case err != nil && folder == home:
			t.Skip("no copy of Pagila: run testdata/pagila/fetch, or set PAGILA_DIR")
		case err != nil:
			t.Fatal("PAGILA_DIR:", err)
		case !strings.Contains(string(pins), fmt.Sprintf("%x  %s", sha256.Sum256(content), name)):
			t.Fatalf("%s is not the file of tag pagila-v3.1.0", path)
		}
		paths = append(paths, path)
	}
	return paths
}

// Pagila makes a database that holds Pagila, owned by Admin and readable by Reader. It has a server of its own,
// because Pagila grants rights to PUBLIC, and the setup script hands those on to every role on the server.
func Pagila(t testing.TB) *Database {
	t.Helper()
	args := []string{"--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"}
	for _, path := range PagilaFiles(t) {
		args = append(args, "--file", path)
	}
	d := NewOn(t, OwnCluster(t))
	if output, err := d.Admin.Run(t, "psql", args...); err != nil {
		t.Fatalf("loading Pagila: %v\n%s", err, output)
	}
	d.Admin.Exec(t, "GRANT SELECT ON ALL TABLES IN SCHEMA public TO "+d.Reader.Role, "ANALYZE")
	return d
}
