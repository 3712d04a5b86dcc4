package toolfile

import (
	"math"
	"net/url"
	"strconv"
	"strings"
)

const typePostgres = "postgres"

// Source is one PostgreSQL database.
type Source struct {
	Name string
	Line int

	user, password string
	settings       url.Values
}

// ConnString returns the source as a URL for pgx. It holds the password.
func (s Source) ConnString() string {
	address := url.URL{
		Scheme: "postgres",
		User:   url.UserPassword(s.user, s.password),
		Path:   "/",
		// PostgreSQL's URLs do not read a plus sign as a space.
		RawQuery: strings.ReplaceAll(s.settings.Encode(), "+", "%20"),
	}
	return address.String()
}

func (r *reader) source(name, body *node) {
	r.typeOf(body, typePostgres)
	// The last two choose how Toolbox sends a statement, and change no result.
	r.onlyKeys(body, "type", "host", "port", "database", "user", "password", "queryParams", "connectTimeout", "queryExecMode", "sqlCommenter")
	source := Source{
		Name:     r.declare(kindSource, name),
		Line:     name.line,
		user:     r.required(body.get("user")),
		password: r.text(body.get("password")),
		// As settings, a socket directory, an IPv6 address and a list of hosts need no special form.
		settings: url.Values{
			"host":   {r.required(body.get("host"))},
			"port":   {strconv.Itoa(r.whole(body.get("port"), 1, math.MaxUint16))},
			"dbname": {r.required(body.get("database"))},
		},
	}
	for _, e := range r.entries(body.get("queryParams")) {
		source.settings.Set(e.key.text, r.text(e.value))
	}
	if timeout := body.get("connectTimeout"); timeout.present() {
		source.settings.Set("connect_timeout", strconv.Itoa(r.whole(timeout, 1, math.MaxInt32)))
	}
	r.file.Sources = append(r.file.Sources, source)
}
