package sqlguard

import (
	"slices"
	"strings"
	"testing"
)

func TestReadBody(t *testing.T) {
	for source, want := range map[string]string{
		"SELECT lower(a) -- set_config(), EXECUTE x":                    "lower",
		"BEGIN RAISE NOTICE 'SET ROLE x; execute set_config()'; END":    "",
		"BEGIN UPDATE t SET a = 1; SET CONSTRAINTS ALL DEFERRED; END":   "",
		"SELECT CASE WHEN a THEN reset ELSE set END, execute, 1 FROM t": "",
		"BEGIN SET LOCAL app.tenant = 2; END":                           "sets",
		"BEGIN IF a THEN RESET ROLE; END IF; END":                       "sets",
		"set role x": "sets",
		"UPDATE pg_catalog.pg_settings SET setting = '1'":                   "sets",
		"BEGIN RETURN QUERY EXECUTE q; END":                                 "dynamic",
		"BEGIN EXECUTE 'SELECT 1'; RAISE 'set role to f(x)'; END":           "dynamic",
		"BEGIN EXECUTE 'SET app.tenant = ' || n; END":                       "sets dynamic",
		"BEGIN q := 'SET ' || k; EXECUTE q; END":                            "sets dynamic",
		"BEGIN EXECUTE format($q$SELECT set_config('a', %L, true)$q$); END": "format set_config dynamic",
		"BEGIN EXECUTE format('SET %s = 1', k); END":                        "format sets dynamic",
		"BEGIN EXECUTE 'RESET ' || k; END":                                  "sets dynamic",
		"DO 'BEGIN PERFORM f(''a''); END'":                                  "f dynamic",
		"SELECT 'open":                                                      "unreadable",
		"SELECT treat(a AS":                                                 "unreadable",
	} {
		body := ReadBody(source)
		var got []string
		for _, call := range body.Calls {
			if !call.Bare {
				got = append(got, call.Name)
			}
		}
		for i, holds := range []bool{body.SetsSetting, body.Dynamic, body.Unreadable} {
			if holds {
				got = append(got, []string{"sets", "dynamic", "unreadable"}[i])
			}
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
