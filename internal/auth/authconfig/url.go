package authconfig

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// ParseBaseURL parses a URL that paths get appended to. Errors leave the text out, as it may hold a password.
func ParseBaseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" {
		return nil, errors.New("it must be a full URL that starts with https://")
	}
	if u.User != nil || strings.ContainsAny(text, "?#") {
		return nil, errors.New("it must have no user, password, query or fragment")
	}
	return u, nil
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// RequireSecure refuses a source of signing keys that someone on the network could stand in for.
func RequireSecure(u *url.URL) error {
	if u.Scheme == "https" || (u.Scheme == "http" && IsLoopback(u.Hostname())) {
		return nil
	}
	return fmt.Errorf("%q must use https; plain http is accepted on loopback only", u.Redacted())
}
