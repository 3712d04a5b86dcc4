package plugin

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const remote = "https://db-tools.example.com/mcp/postgres_readonly"

func TestPackHoldsOnlyThePluginAtItsRoot(t *testing.T) {
	var names []string
	for _, file := range unpack(t, remote, nil).File {
		names = append(names, file.Name)
	}
	if want := []string{"README.md", "mcp.json", "plugin.json", skillPath}; !slices.Equal(names, want) {
		t.Errorf("entries = %q, want %q", names, want)
	}
}

func TestPackIsReproducible(t *testing.T) {
	first := pack(t, remote, nil)
	pack(t, "http://localhost/mcp", &OAuth{Scopes: []string{"db.read"}, Preregistered: true})
	if !bytes.Equal(first, pack(t, remote, nil)) {
		t.Error("the same arguments gave different bytes")
	}
	for _, file := range unpack(t, remote, nil).File {
		if !file.Modified.Equal(modified) || file.Mode() != 0o644 {
			t.Errorf("%s has date %v and mode %v", file.Name, file.Modified, file.Mode())
		}
	}
}

func TestOAuthAddsTheConnectorForOldAndNewHosts(t *testing.T) {
	for oauth, want := range map[*OAuth]any{
		nil:                           nil,
		{}:                            object{"type": "mcp_oauth"},
		{Preregistered: true}:         object{"type": "mcp_oauth", "clientRegistration": "preregistered"},
		{Scopes: []string{"db.read"}}: object{"type": "mcp_oauth", "scopes": []any{"db.read", "offline_access"}},
		{Scopes: []string{"offline_access", "a"}}: object{"type": "mcp_oauth", "scopes": []any{"offline_access", "a"}},
	} {
		manifest := readJSON(t, unpack(t, remote, oauth), "plugin.json")
		for _, key := range []string{"xpertai", "cn.xpertai"} {
			if got := at(manifest, "extensions", key, "connectors", "postgres-readonly"); !reflect.DeepEqual(got, want) {
				t.Errorf("oauth=%v: connectors under %s = %v, want %v", oauth, key, got, want)
			}
		}
	}
}

func TestPackRefusesScopesThatXpertOrAnIssuerWould(t *testing.T) {
	for _, scopes := range [][]string{{"a b"}, {""}, {strings.Repeat("a", 201)}, slices.Repeat([]string{"a"}, 100)} {
		if _, err := Pack(remote, &OAuth{Scopes: scopes}); err == nil || !strings.Contains(err.Error(), "scope") {
			t.Errorf("%.40q: got %v", scopes, err)
		}
	}
}

func pack(t *testing.T, endpoint string, oauth *OAuth) []byte {
	t.Helper()
	packed, err := Pack(endpoint, oauth)
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func unpack(t *testing.T, endpoint string, oauth *OAuth) *zip.Reader {
	t.Helper()
	packed := pack(t, endpoint, oauth)
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func read(t *testing.T, folder fs.FS, path string) []byte {
	t.Helper()
	content, err := fs.ReadFile(folder, path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func readJSON(t *testing.T, folder fs.FS, path string) any {
	t.Helper()
	var document any
	if err := json.Unmarshal(read(t, folder, path), &document); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return document
}

func at(value any, keys ...string) any {
	for _, key := range keys {
		members, _ := value.(object)
		value = members[key]
	}
	return value
}
