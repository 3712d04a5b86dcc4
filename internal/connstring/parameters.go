package connstring

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// rule takes one parameter's value. Its error completes a sentence that starts with the parameter's name.
type rule func(t *translation, value string) error

// rules says what each driver's parameters mean here. Letter case and underscores in a name do not count, so JDBC's
// ApplicationName is libpq's application_name. With no rule, the parameter goes to pgx under the name given here.
var rules = []struct {
	names string
	rule  rule
}{
	// libpq and pgx
	{names: "host port dbname user password passfile service servicefile connect_timeout application_name options " +
		"target_session_attrs require_auth channel_binding krbsrvname krbspn min_protocol_version max_protocol_version " +
		"sslcert sslkey sslpassword sslcertmode sslrootcert sslsni sslnegotiation search_path " +
		"pool_max_conn_lifetime pool_max_conn_lifetime_jitter pool_max_conn_idle_time pool_health_check_period"},
	{"database", rename("dbname")},
	{"hostaddr", (*translation).setHostAddresses},
	{"ssl_min_protocol_version", (*translation).setMinTLSVersion},
	{"gssencmode", only("disable", "prefer")},
	{"replication", only("0", "false", "off", "no")},
	{"sslcrl sslcrldir requirepeer", only()},
	{"fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout " +
		"sslcompression ssl_max_protocol_version sslkeylogfile gsslib gssdelegation load_balance_hosts client_encoding " +
		"oauth_issuer oauth_client_id oauth_client_secret oauth_scope scram_client_key scram_server_key " +
		"pool_max_conns pool_min_conns pool_min_idle_conns pool_ping_timeout " +
		"default_query_exec_mode statement_cache_capacity description_cache_capacity", drop},

	// TLS. Each value is followed by the least sslmode that it asks for.
	{"sslmode", asksTLS("no-verify=require")},
	{"ssl", asksTLS("true=require 1=require on=require no-verify=require false=disable 0=disable off=disable")},
	{"requiressl", asksTLS("1=require 0=")},
	{"rejectUnauthorized", asksTLS("true=verify-full 1=verify-full false= 0=")},
	{"sslaccept", asksTLS("strict=verify-full accept_invalid_certs=")},
	{"sslfactory", asksTLS("org.postgresql.ssl.NonValidatingFactory= org.postgresql.ssl.LibPQFactory= " +
		"org.postgresql.ssl.DefaultJavaSSLFactory=verify-full")},

	// Prisma and Supabase
	{"schema", (*translation).setSchema},
	{"pgbouncer connection_limit pool_timeout socket_timeout statement_cache_size max_connection_lifetime " +
		"max_idle_connection_lifetime supa workaround", drop},

	// JDBC
	{"currentSchema", rename("search_path")},
	{"loginTimeout", rename("connect_timeout")},
	{"targetServerType", (*translation).setServerType},
	{"prepareThreshold preferQueryMode reWriteBatchedInserts defaultRowFetchSize stringtype readOnly tcpKeepAlive " +
		"assumeMinServerVersion useUnicode characterEncoding loggerLevel logLevel autosave preparedStatementCacheQueries", drop},

	// asyncpg, node-postgres, Postgres.js, lib/pq, Rails and Doctrine
	{"prepared_statement_cache_size command_timeout uselibpqcompat query_timeout max idle_timeout prepare binary_parameters " +
		"timeout max_cached_statement_lifetime connectionTimeoutMillis idleTimeoutMillis " +
		"pool prepared_statements encoding charset serverVersion", drop},
}

// serverSettings are the names in pg_settings that a session may set, in PostgreSQL 13 to 18.
//
//go:embed server_settings.txt
var serverSettings string

// translation turns parameters into settings.
type translation struct {
	settings
	// tlsModes holds the sslmode that each parameter asks for.
	tlsModes map[string]string
	// name is that of the parameter in hand, as rules spells it.
	name string
}

func translate(location string, parameters []parameter, isJDBC bool) (settings, error) {
	t := translation{settings: settings{location: location, keywords: map[string]string{}}, tlsModes: map[string]string{}}
	for i, p := range parameters {
		if !isPassword(p.name) && HoldsAddress(p.value) {
			return settings{}, errMisplaced
		}
		if err := t.add(p); err != nil {
			// After a password with a space or an "&" in it, this name is the rest of that password.
			if i > 0 && isPassword(parameters[i-1].name) {
				p.name = "that follows the password"
			}
			return settings{}, fmt.Errorf("in the database address, the parameter %s %w", p.name, err)
		}
	}
	if mode := t.sslMode(isJDBC); mode != "" {
		t.keywords["sslmode"] = mode
	}
	return t.settings, nil
}

func isPassword(name string) bool { return strings.HasSuffix(strings.ToLower(name), "password") }

func (t *translation) add(p parameter) error {
	name, apply := ruleFor(p.name)
	if apply == nil {
		return errors.New("is unknown: take it out, or give a setting of the server as options=-c NAME=VALUE")
	}
	t.name = name
	return apply(t, p.value)
}

func ruleFor(written string) (name string, _ rule) {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for _, row := range rules {
		for name := range strings.FieldsSeq(row.names) {
			if plain(name) != plain(written) {
				continue
			}
			if row.rule == nil {
				return name, rename(name)
			}
			return name, row.rule
		}
	}
	// An extension's or an application's setting has a dot.
	if strings.Contains(written, ".") || slices.Contains(strings.Fields(serverSettings), strings.ToLower(written)) {
		return written, rename(written)
	}
	return "", nil
}

func rename(keyword string) rule {
	return func(t *translation, value string) error {
		t.keywords[keyword] = value
		return nil
	}
}

// drop is for what tunes another client's pool, cache or sockets.
func drop(*translation, string) error { return nil }

// only drops the harmless values of what we cannot do, and refuses to ignore any other.
func only(harmless ...string) rule {
	return func(_ *translation, value string) error {
		if value == "" || slices.Contains(harmless, strings.ToLower(value)) {
			return nil
		}
		return errors.New("asks for what pgreadonly cannot do: take it out, if you can do without")
	}
}

// setSchema takes one name, exactly as it is spelled, as Prisma does.
func (t *translation) setSchema(name string) error {
	if name != "" {
		t.keywords["search_path"] = `"` + strings.ReplaceAll(Unquote(name), `"`, `""`) + `"`
	}
	return nil
}

var serverTypes = map[string]string{
	"any": "any", "preferprimary": "any", "primary": "primary", "master": "primary",
	"secondary": "standby", "slave": "standby", "prefersecondary": "prefer-standby", "preferslave": "prefer-standby",
}

func (t *translation) setServerType(value string) error {
	t.keywords["target_session_attrs"] = cmp.Or(serverTypes[strings.ToLower(value)], value)
	return nil
}
