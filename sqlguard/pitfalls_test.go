package sqlguard

import "testing"

func TestPitfalls(t *testing.T) {
	for sql, want := range map[string]Pitfall{
		`SELECT count(*) FROM User`:                                                       UserAsTable,
		`SELECT 1 FROM a, user AS u`:                                                      UserAsTable,
		`SELECT 1 FROM (a LEFT JOIN (user u JOIN b ON true) ON true)`:                     UserAsTable,
		`SELECT 1 UNION SELECT (SELECT 1 FROM user) WHERE j->'$.a'`:                       UserAsTable,
		`SELECT a, user FROM "user"`:                                                      UserAsColumn,
		`SELECT 1 FROM a JOIN b ON x = ANY (ARRAY[y, user]), f(1, user) ORDER BY c, user`: UserAsColumn,
		`SELECT j->>'$.a', user FROM t`:                                                   PathAsKey,
		`SELECT j -> '$[0]' FROM t`:                                                       PathAsKey,

		`SELECT t.user, 1 AS user, count(*) user FROM "user", public.user, current_user`: NoPitfall,
		`SELECT substring((SELECT 'a') FROM user), trim(FROM user) FROM t`:               NoPitfall,
		`SELECT a IS DISTINCT FROM user FROM t JOIN u ON a IS DISTINCT FROM user`:        NoPitfall,
		`SELECT 1 FROM t WHERE a = user OR a <> user`:                                    NoPitfall,
		`SELECT j->>'$ref', j @? '$.a', jsonb_path_query(j, '$.a'), a > '$.' FROM t`:     NoPitfall,
	} {
		if statement, err := Check(sql); err != nil || statement.Pitfall() != want {
			t.Errorf("%s gave %d, %v; want %d", sql, statement.Pitfall(), err, want)
		}
	}
}
