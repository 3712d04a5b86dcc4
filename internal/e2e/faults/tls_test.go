package faults_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// certify writes a self-signed certificate for 127.0.0.1 and its key, and returns their paths.
func certify(t *testing.T, postgres *cluster.Cluster, name string) (certificateFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	servertest.Check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = name
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	servertest.Check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	servertest.Check(t, err)
	certificateFile, err = postgres.WriteFile(name+".crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	servertest.Check(t, err)
	keyFile, err = postgres.WriteFile(name+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	servertest.Check(t, err)
	return certificateFile, keyFile
}

func TestTLS(t *testing.T) {
	t.Parallel()
	postgres := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, postgres, films, scribble)
	certificate, key := certify(t, postgres, "server")
	stranger, _ := certify(t, postgres, "stranger")
	verifying := func(host, authority string) string {
		return changeURL(t, d.Owner.URL, func(address *url.URL) {
			address.Host = net.JoinHostPort(host, address.Port())
			address.RawQuery = "sslmode=verify-full&sslrootcert=" + authority
		})
	}
	trusted := verifying("127.0.0.1", certificate)

	t.Run("a server without it is named as the cause", func(t *testing.T) {
		wantFixNamed(t, trusted, d.Owner.Password, "TLS off", "sslmode=disable")
	})

	rules, err := postgres.WriteFile("hba.conf", []byte("host all postgres all scram-sha-256\nhostssl all all all scram-sha-256\n"))
	servertest.Check(t, err)
	servertest.Check(t, postgres.Stop("fast"))
	servertest.Check(t, postgres.Start(t.Context(), "ssl=on", "ssl_cert_file="+certificate, "ssl_key_file="+key, "hba_file="+rules))

	t.Run("verify-full works", func(t *testing.T) {
		c := connected(t, trusted, noTimeout)
		c.SQL(t, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").WantRows(t, "[[true]]")
		wantAllTools(t, c)
		wantContained(t, c)
	})
	t.Run("a cancel gets through", func(t *testing.T) {
		ctx, abandon := context.WithCancel(t.Context())
		inBackground(ctx, connected(t, trusted, noTimeout), endless)
		awaitWaiting(t, d, 1)
		abandon()
		awaitIdle(t, d)
	})
	t.Run("another authority is refused", func(t *testing.T) {
		wantFixNamed(t, verifying("127.0.0.1", stranger), d.Owner.Password, "unknown authority", "sslrootcert")
	})
	t.Run("another name is refused", func(t *testing.T) {
		byName := verifying("localhost", certificate)
		wantFixNamed(t, byName, d.Owner.Password, "localhost", "a name that the certificate holds")
	})
	t.Run("other drivers' parameters keep their meaning", func(t *testing.T) {
		bare, _, _ := strings.Cut(d.Owner.URL, "?")
		jdbc := "jdbc:" + strings.Replace(bare, "postgres://", "postgresql://", 1)
		const encrypted, refused = `[["TLSv1.3"]]`, "unknown authority"
		for databaseURL, want := range map[string]string{
			bare + "?ssl=require&ssl_min_protocol_version=TLSv1.3":                encrypted,
			bare + "?sslmode=no-verify":                                           encrypted,
			bare + "?ssl=true&rejectUnauthorized=false":                           encrypted,
			bare + "?sslmode=require&rejectUnauthorized=true":                     refused,
			bare + "?sslmode=verify-full&ssl=true":                                refused,
			jdbc + "?ssl=true":                                                    refused,
			jdbc + "?ssl=true&sslrootcert=" + certificate:                         encrypted,
			jdbc + "?ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory": encrypted,
		} {
			exit := servertest.With("invoke", "execute_readonly_sql", `{"sql":"SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()"}`, databaseURL).Run(t)
			servertest.WantAll(t, exit.Stdout+exit.Stderr, want)
		}
	})
	t.Run("a server that requires it is named as the cause", func(t *testing.T) {
		cause := "no encryption"
		if !d.HasVersion(t, 14) {
			cause = "SSL off"
		}
		wantFixNamed(t, d.Owner.URL, d.Owner.Password, cause, "sslmode=require")
	})
}
