//go:build scaleout

package scaleout

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const publicURL = "https://db-tools.example.com"

// fromManual returns the code block of docs/deploy.md that starts so, with each old text replaced by its new one.
func fromManual(t *testing.T, start string, oldNew ...string) string {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(pgtest.Root(), "docs", "deploy.md"))
	servertest.Check(t, err)
	_, rest, _ := strings.Cut(string(manual), "\n"+start)
	block, _, _ := strings.Cut(start+rest, "\n```")
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(block, oldNew[i]) {
			t.Fatalf("docs/deploy.md has no %q in the block that starts with %q", oldNew[i], start)
		}
	}
	return strings.NewReplacer(oldNew...).Replace(block)
}

func startInstance(t *testing.T, d *pgtest.Database, issuer *authtest.Issuer, args ...string) *servertest.Server {
	t.Helper()
	environment := fromManual(t, "READONLY_POSTGRES_URL=",
		"postgres://xpert_readonly@db.example.com/shop?sslmode=verify-full", strings.Replace(d.Reader.URL, ":"+d.Reader.Password, "", 1),
		"the-password-from-step-1", d.Reader.Password,
		"https://login.example.com", issuer.URL)
	return servertest.Program{Args: args, Env: strings.Split(environment, "\n")}.Serve(t)
}

// nginxFrame stands in for the system's nginx.conf, and keeps all that nginx writes in one folder.
const nginxFrame = `daemon off; master_process off; pid pid;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	%s
}`

// startNginx returns the proxy, and a client that reaches it on loopback whatever host a URL names.
func startNginx(t *testing.T, first, second *servertest.Server) (*servertest.Server, *http.Client) {
	t.Helper()
	port, err := cluster.FreePort()
	servertest.Check(t, err)
	address := fmt.Sprint("127.0.0.1:", port)
	cert, key, trust := authtest.Certificate(t)
	site := fromManual(t, "upstream pgreadonly",
		"127.0.0.1:5000", strings.TrimPrefix(first.URL, "http://"),
		"127.0.0.1:5001", strings.TrimPrefix(second.URL, "http://"),
		"listen 443", "listen "+address,
		"/etc/ssl/db-tools/fullchain.pem", cert,
		"/etc/ssl/db-tools/key.pem", key)
	folder := t.TempDir()
	servertest.Check(t, os.WriteFile(filepath.Join(folder, "nginx.conf"), fmt.Appendf(nil, nginxFrame, site), 0o600))
	proxy := servertest.Launch(t, exec.Command("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"))
	proxy.URL = publicURL

	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	servertest.Eventually(t, "nginx listens", func() bool {
		conn, err := dial(t.Context(), "", "")
		return err == nil && conn.Close() == nil || proxy.HasExited()
	})
	return proxy, &http.Client{Transport: &http.Transport{DialContext: dial, TLSClientConfig: trust}}
}
