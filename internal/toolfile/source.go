package toolfile

import (
	"math"
	"strconv"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
)

const typePostgres = "postgres"

// Source is one PostgreSQL database.
type Source struct {
	Name string
	Line int

	keywords map[string]string
}

// ConnString returns the source as a connection string. It holds the password.
func (s Source) ConnString() string { return connstring.Build(s.keywords) }

func (r *reader) source(name, body *node) {
	r.typeOf(body, typePostgres)
	// The last two choose how Toolbox sends a statement, and change no result.
	r.onlyKeys(body, "type", "host", "port", "database", "user", "password", "queryParams", "connectTimeout", "queryExecMode", "sqlCommenter")
	source := Source{Name: r.declare(kindSource, name), Line: name.line, keywords: map[string]string{
		"user":     r.required(body.get("user")),
		"password": r.text(body.get("password")),
		"host":     r.required(body.get("host")),
		"port":     strconv.Itoa(r.whole(body.get("port"), 1, math.MaxUint16)),
		"dbname":   r.required(body.get("database")),
	}}
	for _, e := range r.entries(body.get("queryParams")) {
		source.keywords[e.key.text] = r.text(e.value)
	}
	if timeout := body.get("connectTimeout"); timeout.present() {
		source.keywords["connect_timeout"] = strconv.Itoa(r.whole(timeout, 1, math.MaxInt32))
	}
	r.file.Sources = append(r.file.Sources, source)
}
