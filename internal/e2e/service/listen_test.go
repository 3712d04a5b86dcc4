package service

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// beyondLoopback can never open a socket, whatever is decided about authentication, because its certificate is missing.
func beyondLoopback(address string, args ...string) servertest.Program {
	return servertest.With(append(args, "--address", address, "--tls-cert", "missing.pem", "--tls-key", "missing.pem")...)
}

func TestListeningBeyondLoopbackNeedsAuthentication(t *testing.T) {
	t.Parallel()
	const refusal = "beyond loopback needs authentication"
	for _, address := range []string{"0.0.0.0", "::", "[::]", "", "192.0.2.1", "db.example"} {
		wantNoStart(t, beyondLoopback(address, noDatabase), refusal, "PGREADONLY_ACCESS_KEYS", "--allow-unauthenticated")
	}
	issuer := authtest.NewIssuer(t)
	config := func(mcpEnabled bool) string {
		return newFile(t, unreachableSource+authService("login", issuer, mcpEnabled))
	}
	wantNoStart(t, beyondLoopback("0.0.0.0", "--config", config(false)), refusal)

	for _, args := range [][]string{
		{noDatabase, "--allow-unauthenticated"},
		{noDatabase, "--access-keys-file", newFile(t, "ann:"+annKey)},
		withIssuer(issuer, noDatabase).Args,
		{"--config", config(true)},
	} {
		servertest.WantNone(t, wantNoStart(t, beyondLoopback("0.0.0.0", args...), "missing.pem"), refusal)
	}
}

func TestAReloadCanAddAuthenticationButNeverRemoveIt(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	config := newFile(t, unreachableSource)
	s := servertest.With("--config", config, "--prebuilt", "postgres").Serve(t)
	send(t, s, "POST", "/mcp", nil).want(t, 200)

	rewrite(t, config, unreachableSource+authService("login", issuer, true))
	s.AwaitLog(t, "reloaded")
	send(t, s, "POST", "/mcp", nil).want(t, 401)

	for i, opened := range []string{unreachableSource, unreachableSource + authService("login", issuer, false), ""} {
		rewrite(t, config, opened)
		servertest.Eventually(t, "the edit is refused", func() bool { return strings.Count(s.Log(), "reload failed") > i })
		send(t, s, "POST", "/mcp", nil).want(t, 401)
		send(t, s, "POST", "/mcp", bearer(issuer.Token(nil))).want(t, 200)
	}
	servertest.WantAll(t, s.Log(), "would leave the server with no authentication")
}

func TestTLSServesBothTransportsAndNoPlainHTTP(t *testing.T) {
	t.Parallel()
	cert, key, trust := authtest.Certificate(t)
	s := withKeys(newDatabase(t).Reader.URL, "--sse", "--tls-cert", cert, "--tls-key", key).Serve(t)
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}
	for _, c := range []*servertest.Client{
		s.Connect(t, "/mcp", transport.WithHTTPBasicClient(web), transport.WithHTTPHeaders(bearer(annKey))),
		s.ConnectSSE(t, "/mcp/sse", transport.WithHTTPClient(web), transport.WithHeaders(bearer(annKey))),
	} {
		c.SQL(t, "SELECT count(*) FROM notes").WantRows(t, "[[3]]")
	}
	s.URL = strings.Replace(s.URL, "https:", "http:", 1)
	send(t, s, "GET", "/healthz", nil).want(t, 400, "HTTPS")
}

func TestABadCertificateStopsStartUp(t *testing.T) {
	t.Parallel()
	cert, key, _ := authtest.Certificate(t)
	wantNoStart(t, servertest.With(noDatabase, "--tls-cert", cert), "--tls-cert and --tls-key go together")
	wantNoStart(t, servertest.With(noDatabase, "--tls-cert", key, "--tls-key", cert), "a PEM certificate and its key")
}

func TestSlowClientsAreDroppedWhileOthersAreServed(t *testing.T) {
	t.Parallel()
	cert, key, _ := authtest.Certificate(t)
	s := withKeys(newDatabase(t).Reader.URL, "--sse").Serve(t)
	secure := withKeys(noDatabase, "--tls-cert", cert, "--tls-key", key).Serve(t)
	stream := s.ConnectSSE(t, "/mcp/sse", transport.WithHeaders(bearer(annKey)))

	const start = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
	const admitted = start + "X-Api-Key: " + annKey + "\r\n"
	stalled := map[string]net.Conn{
		"silent":                 dial(t, s, ""),
		"silent before TLS":      dial(t, secure, ""),
		"half its headers":       dial(t, s, start),
		"half its body":          dial(t, s, admitted+"Content-Length: 100\r\n\r\n{"),
		"half a large body":      dial(t, s, admitted+"Content-Length: 4000000\r\n\r\n{"),
		"half its chunks":        dial(t, s, admitted+"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"),
		"half a body and no key": dial(t, s, start+"Content-Length: 100\r\n\r\n{"),
	}
	connect(t, s, bearer(bobKey)).SQL(t, "SELECT 1").WantRows(t, "[[1]]")
	for name, conn := range stalled {
		if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: the connection is still open", name)
		}
	}
	// The stream is older than any of those, and just as quiet.
	stream.SQL(t, "SELECT 2").WantRows(t, "[[2]]")
}

func TestOversizedHeadersAreRefused(t *testing.T) {
	t.Parallel()
	s := servertest.With(noDatabase).Serve(t)
	conn := dial(t, s, "GET / HTTP/1.1\r\nHost: localhost\r\nPadding: "+strings.Repeat("x", 70<<10)+"\r\n\r\n")
	status, _ := bufio.NewReader(conn).ReadString('\n')
	servertest.WantAll(t, status, " 431 ")
}

// dial sends the text and no more. The deadline only guards against a hang.
func dial(t *testing.T, s *servertest.Server, text string) net.Conn {
	t.Helper()
	_, address, _ := strings.Cut(s.URL, "://")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, text)
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	return conn
}
