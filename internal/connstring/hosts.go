package connstring

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
)

// targets returns each host and port, once with TLS and once without where both are allowed.
func targets(c *pgconn.Config) []*pgconn.FallbackConfig {
	return slices.Concat([]*pgconn.FallbackConfig{{Host: c.Host, Port: c.Port, TLSConfig: c.TLSConfig}}, c.Fallbacks)
}

// servers returns each host and port once.
func servers(c *pgconn.Config) []*pgconn.FallbackConfig {
	return slices.CompactFunc(targets(c), func(a, b *pgconn.FallbackConfig) bool { return a.Host == b.Host && a.Port == b.Port })
}

func isHost(host string) bool {
	return isIP(host) || isName(host) || isSocket(host) && !HoldsAddress(host)
}

func isName(host string) bool {
	return host != "" && !strings.ContainsFunc(host, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.-", r)
	})
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

func isSocket(host string) bool {
	network, _ := pgconn.NetworkAddress(host, 0)
	return network == "unix"
}

func (t *translation) setHostAddresses(list string) error {
	t.hostAddresses = strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	if slices.ContainsFunc(t.hostAddresses, func(address string) bool { return !isIP(address) }) {
		return errors.New("takes IP addresses")
	}
	return nil
}

// useHostAddresses follows libpq's hostaddr: it says where to connect, and the host's name is left for TLS to check.
func useHostAddresses(c *pgconn.Config, addresses []string) error {
	hosts := servers(c)
	switch {
	case len(addresses) == 0:
		return nil
	case len(addresses) != len(hosts):
		return errors.New("in the database address, hostaddr needs one host name for each of its addresses")
	}
	byHost := map[string][]string{}
	for i, server := range hosts {
		byHost[server.Host] = append(byHost[server.Host], addresses[i])
	}
	c.LookupFunc = func(_ context.Context, host string) ([]string, error) { return byHost[host], nil }
	return nil
}
