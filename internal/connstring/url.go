package connstring

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// URLFor returns the URL by which another role reaches the same database as securely, from any folder and with no
// variables set. It holds no password, and neither the client certificate nor the session settings of this address's role.
func (a Address) URLFor(role string) string {
	conn := &a.Pool.ConnConfig.Config
	keywords := map[string]string{
		"sslmode":                  sslModeOf(conn),
		"sslrootcert":              cmp.Or(a.settings.keywords["sslrootcert"], os.Getenv("PGSSLROOTCERT")),
		"sslnegotiation":           conn.SSLNegotiation,
		"ssl_min_protocol_version": a.settings.minTLSVersion,
		"require_auth":             conn.RequireAuth,
		"hostaddr":                 strings.Join(a.settings.hostAddresses, ","),
		"search_path":              a.SearchPath,
	}
	for _, keyword := range []string{"sslsni", "channel_binding", "target_session_attrs"} {
		keywords[keyword] = a.settings.keywords[keyword]
	}
	if authority := keywords["sslrootcert"]; authority != "" && authority != "system" {
		keywords["sslrootcert"], _ = filepath.Abs(authority)
	}
	// Options that are not the server's tell a provider's proxy which server is meant.
	if options := conn.RuntimeParams["options"]; !strings.HasPrefix(strings.TrimSpace(options), "-") {
		keywords["options"], _, _ = strings.Cut(options, " ")
	}
	var hosts, ports []string
	for _, server := range servers(conn) {
		hosts, ports = append(hosts, server.Host), append(ports, strconv.Itoa(int(server.Port)))
	}
	address := url.URL{Scheme: "postgres", User: url.User(role), Host: net.JoinHostPort(hosts[0], ports[0])}
	if len(hosts) > 1 || isSocket(hosts[0]) {
		address.Host, keywords["host"], keywords["port"] = "", strings.Join(hosts, ","), strings.Join(ports, ",")
	}
	database := strings.ReplaceAll(url.PathEscape(a.Database()), "@", "%40")
	return strings.TrimSuffix(address.String()+"/"+database+"?"+query(keywords), "?")
}
