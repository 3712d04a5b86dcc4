package service

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// Listener says where HTTP is served.
type Listener struct {
	Address         string
	Port            int
	TLSCert, TLSKey string
}

// host is the address without the brackets that an IPv6 address may come in.
func (l Listener) host() string { return strings.Trim(l.Address, "[]") }

// listen opens the port and returns the URL at which it answers.
func (l Listener) listen() (_ net.Listener, base string, err error) {
	var secure *tls.Config
	if l.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(l.TLSCert, l.TLSKey)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key must be a PEM certificate and its key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(l.host(), strconv.Itoa(l.Port)))
	if err != nil {
		return nil, "", fmt.Errorf("%w; stop what is using that port, or choose another with --port or --address", err)
	}
	place := net.JoinHostPort(cmp.Or(l.host(), "localhost"), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	if secure != nil {
		return tls.NewListener(listener, secure), "https://" + place, nil
	}
	return listener, "http://" + place, nil
}
