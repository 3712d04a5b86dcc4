package doctor

import (
	"net"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

func TestOnlyRemoteConnectionsNeedTLS(t *testing.T) {
	tcp := func(ip string) net.Addr { return &net.TCPAddr{IP: net.ParseIP(ip), Port: 5432} }
	for _, connection := range []db.Connection{
		{Address: tcp("192.0.2.1"), TLS: true},
		{Address: tcp("127.0.0.1")},
		{Address: tcp("::1")},
		{Address: &net.UnixAddr{Name: "/run/postgresql/.s.PGSQL.5432"}},
	} {
		if hits := checkTLS(connection); hits != nil {
			t.Errorf("%s: %+v", connection.Address, hits)
		}
	}
	got := summarize(checkTLS(db.Connection{Address: tcp("192.0.2.1")}), "")
	if len(got) != 1 || got[0].Code != "no-tls" || got[0].Fatal || got[0].Problem != "The role connects to 192.0.2.1:5432 without encryption." {
		t.Errorf("got %+v", got)
	}
}
