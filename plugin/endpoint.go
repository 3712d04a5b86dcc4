package plugin

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Xpert parses URLs as a browser does. That is stricter than net/url, and reads a name ending in a number as an address.
const hostName = `^([\pL\pM\d_-]+\.)*\d*[\pL_-][\pL\pM\d_-]*\.?$`

// checkEndpoint never quotes the URL, or url.Parse's error, which does: either may hold a password.
func checkEndpoint(endpoint string) error {
	address, err := url.Parse(endpoint)
	switch {
	case err != nil, address.Scheme != "http" && address.Scheme != "https":
		return errors.New("it is not a valid http or https URL; give the MCP endpoint, such as https://db-tools.example.com/mcp/postgres_readonly")
	case address.User != nil:
		return errors.New("it holds credentials, which anyone with the package could read; remove them and sign in with --oauth")
	case strings.Contains(endpoint, "#"):
		return errors.New("it has a fragment; remove the # and what follows")
	case !validHost(address.Hostname()):
		return errors.New("its host is missing or malformed; give a host name or an IP address")
	case !validPort(address.Port()):
		return errors.New("its port is out of range; give one from 1 to 65535")
	case address.Scheme == "http" && !isLoopback(address.Hostname()):
		return errors.New("plain http is allowed only for localhost, 127.x.x.x and [::1]; use https")
	}
	return nil
}

func validHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Zone() == ""
	}
	// Compiled here, so that other commands do not pay for it at start-up.
	return regexp.MustCompile(hostName).MatchString(host)
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}

// isLoopback is as narrow as Xpert's own test, which does not count ::ffff:127.0.0.1 or names under .localhost.
func isLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() && !ip.Is4In6()
	}
	return strings.EqualFold(host, "localhost")
}
