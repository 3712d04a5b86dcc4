package cli_test

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheDemoServesItsSampleAndLeavesNothing(t *testing.T) {
	t.Parallel()
	client := servertest.With("demo").HTTP(t)
	client.Call(t, "describe_table", servertest.Args{"table_name": "orders, products"}).Want(t, `"enum":`, "JOIN order_items")
	client.SQL(t, "SELECT current_user, count(*) FROM feedback").WantRows(t, `[["xpert_readonly",600]]`)

	client.Server.AwaitLog(t, "invoke list_tables")
	printed := regexp.MustCompile(`postgres://\S+`).FindString(client.Server.Log())
	servertest.With("doctor", printed).Run(t).Want(t, 0, "Failures: 0. Warnings: 0.")

	if err := client.Server.Process.Signal(os.Interrupt); err != nil || client.Server.ExitStatus(t) != 0 {
		t.Fatal("the demo did not end well:", err)
	}
	address, _ := url.Parse(printed)
	if _, err := os.Stat(filepath.Dir(address.Query().Get("passfile"))); !os.IsNotExist(err) {
		t.Error("its folder is still there:", err)
	}
	if conn, err := net.Dial("tcp", address.Host); err == nil {
		conn.Close()
		t.Error("its PostgreSQL still listens")
	}
}

func writeDump(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my dump.sql")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheDemoLoadsDumpsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	schema := writeDump(t, "\ufeffSET not_on_this_release = 0;\r\nCREATE DATABASE shop;\r\n\\connect shop\r\n"+
		"CREATE SCHEMA sales;\r\nCREATE TABLE sales.t (word text);\r\nALTER TABLE sales.t OWNER TO someone_elsewhere;\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("COPY sales.t FROM stdin;\r\nGröße\r\n\\.\r\n")
	client := servertest.With("demo", "--load", schema, "--load", writeDump(t, utf16)).Stdio(t)
	client.SQL(t, "SELECT current_database(), word FROM sales.t").WantRows(t, `[["shop","Größe"]]`)
}

func TestABrokenDumpStopsTheDemo(t *testing.T) {
	t.Parallel()
	broken := writeDump(t, "CREATE TABLE t (n int);\nINSERT INTO t VALUES ('x');\n")
	servertest.With("demo", "--port", "0", "--load", broken).Run(t).Want(t, 1, "my dump.sql: line 2", "invalid input syntax")
	servertest.With("demo", "--port", "0", "--load", writeDump(t, "PGDMP\x01\x0e\x00")).Run(t).Want(t, 1, "pg_restore")
}
