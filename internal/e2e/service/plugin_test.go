package service

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestThePluginTakesScopesAndAPreregisteredClient(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "p.zip")
	command := []string{"plugin", "--url", "https://db.example.com/mcp", "-o", path, "--preregistered", "--scopes"}
	servertest.With(append(command, "db.read hr.read")...).Run(t).Want(t, 1, "commas")
	servertest.With(append(command, "db.read,hr.read")...).Run(t).Want(t, 0, "Wrote")
	archive, err := zip.OpenReader(path)
	servertest.Check(t, err)
	defer archive.Close()
	manifest, err := fs.ReadFile(archive, "plugin.json")
	servertest.Check(t, err)
	servertest.WantAll(t, strings.Join(strings.Fields(string(manifest)), ""), `"version":"1.1.0"`,
		`{"clientRegistration":"preregistered","scopes":["db.read","hr.read","offline_access"],"type":"mcp_oauth"}`)
}
