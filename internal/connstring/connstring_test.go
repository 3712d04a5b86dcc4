package connstring

import (
	"crypto/tls"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

// TestMain keeps the machine's own variables and files out of every address.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") || name == "HOME" {
			os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

func parse(t *testing.T, text string) Address {
	t.Helper()
	a, err := Parse(text, "")
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return a
}

func login(a Address) string {
	c := a.Pool.ConnConfig
	return fmt.Sprintf("%s %s %s %d %s", c.User, c.Password, c.Host, c.Port, c.Database)
}

const plain = "postgres://ann:pw@db.test:6432/shop"

func TestEachFormGivesTheSameLoginAndSendsNothingElse(t *testing.T) {
	const rest = "://ann:pw@db.test:6432/shop"
	for _, text := range []string{
		plain, "postgresql" + rest, "POSTGRES" + rest, "postgresql+psycopg2" + rest, "postgres+asyncpg" + rest, "jdbc:postgresql" + rest,
		"jdbc:postgresql://db.test:6432/shop?user=ann&password=pw&prepareThreshold=0&reWriteBatchedInserts=true&socketTimeout=9",
		`"` + plain + `"`, "'" + plain + "'\r", "\uFEFF  " + plain + " \r\n", `"'` + plain + `'"`, plain + "?", plain + "?&sslmode=&",
		"`" + plain + "`", "“" + plain + "”", plain + "?loggerLevel=OFF&autosave=conservative", plain + "?timeout=10&connectionTimeoutMillis=500",
		plain + "?pgbouncer=true&connection_limit=1&pool_timeout=20&schema=", plain + "?supa=base-pooler.x",
		plain + "?keepalives=1&keepalives_idle=30&tcp_user_timeout=9&gssencmode=disable&sslcompression=0&load_balance_hosts=random",
		plain + "?fallback_application_name=x&client_encoding=auto&replication=false&sslcrl=",
		plain + "?serverVersion=16&charset=utf8", plain + "?pool=5&encoding=unicode", plain + "?prepared_statement_cache_size=0",
		"host=db.test port=6432 dbname=shop user=ann password=pw", "host = 'db.test'\tport=6432\r\ndbname='shop' user=ann password=p\\w keepalives=1 ",
		Build(map[string]string{"host": "db.test", "port": "6432", "dbname": "shop", "user": "ann", "password": "pw", "options": ""}),
	} {
		a := parse(t, text)
		if got := login(a); got != "ann pw db.test 6432 shop" || len(a.Pool.ConnConfig.RuntimeParams) > 0 || a.SearchPath != "" {
			t.Errorf("%q gives %s, %v, %q", text, got, a.Pool.ConnConfig.RuntimeParams, a.SearchPath)
		}
		if !Resembles(text) {
			t.Errorf("%q does not resemble an address", text)
		}
	}
}

func TestSearchPath(t *testing.T) {
	for parameters, want := range map[string]string{
		"schema=app":                         `"app"`,
		"schema=My%20App":                    `"My App"`,
		"schema=a%22b,c":                     `"a""b,c"`,
		"currentSchema=app,public":           "app,public",
		"search_path=%22$user%22,%20app":     `"$user", app`,
		"options=-c%20search_path%3Dapp":     "app",
		"options=-csearch_path=app,public":   "app,public",
		"options=-c+search_path%3Dapp":       "app",
		"options=--search-path=app":          "app",
		`options=-c search_path=a,\ "B\ c"`:  `a, "B c"`,
		"options=-csearch_path=a&schema=own": `"own"`,
	} {
		a := parse(t, plain+"?"+parameters)
		if a.SearchPath != want || len(a.Pool.ConnConfig.RuntimeParams) > 0 {
			t.Errorf("%s gives %s and sends %v, want %s", parameters, a.SearchPath, a.Pool.ConnConfig.RuntimeParams, want)
		}
	}
	t.Setenv("PGOPTIONS", "-c work_mem=8MB -c search_path=app -c jit=off")
	if a := parse(t, plain); a.SearchPath != "app" || a.Pool.ConnConfig.RuntimeParams["options"] != "-c work_mem=8MB -c jit=off" {
		t.Errorf("PGOPTIONS gives %s and sends %v", a.SearchPath, a.Pool.ConnConfig.RuntimeParams)
	}
}

func TestTLSIsNeverWeakerThanAnyParameterSays(t *testing.T) {
	const nonValidating = "&sslfactory=org.postgresql.ssl.NonValidatingFactory"
	const jdbc = "jdbc:postgresql://db.test/shop"
	for text, want := range map[string]string{
		plain:                                                   "",
		plain + "?ssl=true":                                     "require",
		plain + "?ssl=require":                                  "require",
		plain + "?ssl=verify-full":                              "verify-full",
		plain + "?ssl=false":                                    "disable",
		plain + "?requiressl=1":                                 "require",
		plain + "?sslmode=no-verify":                            "require",
		plain + "?sslMode=VERIFY-CA":                            "verify-ca",
		plain + "?sslmode=verify-full&ssl=true":                 "verify-full",
		plain + "?sslmode=require&ssl=false":                    "require",
		plain + "?sslmode=require&sslmode=disable":              "disable",
		plain + "?ssl=true&rejectUnauthorized=false":            "require",
		plain + "?sslmode=verify-full&rejectUnauthorized=false": "verify-full",
		plain + "?sslmode=require&rejectUnauthorized=true":      "verify-full",
		plain + "?sslmode=require&sslaccept=strict":             "verify-full",
		jdbc + "?ssl=true":                                      "verify-full",
		jdbc + "?ssl=true&sslmode=require":                      "require",
		jdbc + "?ssl=true" + nonValidating:                      "require",
	} {
		if got := sslModeOf(&parse(t, text).Pool.ConnConfig.Config); got != want {
			t.Errorf("%s gives sslmode %q, want %q", text, got, want)
		}
	}
	if got := parse(t, plain+"?ssl_min_protocol_version=TLSv1.3").Pool.ConnConfig.TLSConfig.MinVersion; got != tls.VersionTLS13 {
		t.Errorf("the least TLS version is %x", got)
	}
	t.Setenv("PGSSLMODE", "no-verify")
	if got := sslModeOf(&parse(t, plain).Pool.ConnConfig.Config); got != "require" {
		t.Errorf("PGSSLMODE=no-verify gives %q", got)
	}
}

func TestParametersKeepTheirMeaning(t *testing.T) {
	c := parse(t, "jdbc:postgresql://db.test/shop?ApplicationName=my+app&loginTimeout=7&targetServerType=secondary&TimeZone=UTC&app.tenant=a@b").Pool.ConnConfig
	want := map[string]string{"application_name": "my app", "TimeZone": "UTC", "app.tenant": "a@b"}
	if !maps.Equal(c.RuntimeParams, want) || c.ConnectTimeout.Seconds() != 7 || c.ValidateConnect == nil {
		t.Errorf("got %v, %v", c.RuntimeParams, c.ConnectTimeout)
	}
	if got := parse(t, plain+"?password=a+b%26c").Pool.ConnConfig.Password; got != "a+b&c" {
		t.Errorf("password = %q", got)
	}
	if got := login(parse(t, "postgres://sa%40project.iam:pw@/shop?host=/cloudsql/a:b:c")); got != "sa@project.iam pw /cloudsql/a:b:c 5432 shop" {
		t.Errorf("a socket's URL gives %s", got)
	}
	c = parse(t, "host=one.test,two.test hostaddr=127.0.0.1,::1 sslmode=verify-full").Pool.ConnConfig
	if got, _ := c.LookupFunc(t.Context(), "two.test"); !slices.Equal(got, []string{"::1"}) || c.TLSConfig.ServerName != "one.test" {
		t.Errorf("hostaddr gives %v, and checks the name %s", got, c.TLSConfig.ServerName)
	}
	if got := parse(t, "hostaddr=127.0.0.2").Pool.ConnConfig.Host; got != "127.0.0.2" {
		t.Errorf("hostaddr alone gives the host %s", got)
	}
}

func TestAnythingElseIsRefusedWithItsCauseAndWithoutItsPassword(t *testing.T) {
	const secretURL = "postgres://ann:hunter2@db.test/shop"
	for text, cause := range map[string]string{
		"Host=db.test;Port=5432;Password=hunter2":            "semicolons",
		"Password=hunter2; Server=db.test":                   "semicolons",
		"User ID=ann;Password=hunter2":                       "semicolons",
		"mysql://ann:hunter2@db.test/shop":                   "must start with",
		"prisma+postgres://db.test/?api_key=hunter2":         "must start with",
		"postgres:/ann:hunter2@db.test/shop?sslmode=require": "must start with",
		"ann:hunter2@db.test/shop?sslmode=require":           "not a valid",
		`"` + secretURL + "?sslmode=require":                 "not a valid",
		"psql '" + secretURL + "?sslmode=require'":           "not a valid",
		"host=db.test password=my hunter2":                   "not a valid",
		"host=db.test password='hunter2":                     "not a valid",
		"postgres://ann:hunter2":                             "not a valid",
		"postgres://db.test/shop?password=my&hunter2":        "not a valid",
		"postgres://db.test?password=my@hunter2":             "ambiguous",
		"postgres://ann:my@hunter2@db.test/shop":             "ambiguous",
		"postgres://db.test/shop?password=my&hunter2=x":      "follows the password",
		"host=db.test password=my hunter2=x":                 "follows the password",
		"DATABASE_URL=" + secretURL:                          "whole address",
		"host=" + secretURL:                                  "whole address",
		"dbname=" + secretURL:                                "whole address",
		"user= password=hunter2":                             "whole address",
		"jdbc:postgresql://db.test/shop;password=hunter2":    "whole address",
		"postgres://db.test/shop&password=hunter2":           "whole address",
		"host=ann:hunter2@db.test":                           "host must be",
		secretURL + "?colour=red":                            "colour is unknown",
		secretURL + "?sslmode=hunter2":                       "sslmode has an unknown value",
		secretURL + "?connect_timeout=hunter2":               "invalid connect_timeout",
		secretURL + "?target_session_attrs=hunter2":          "target_session_attrs",
		secretURL + "?pool_max_conn_lifetime=hunter2":        "pool_max_conn_lifetime",
		secretURL + "?sslcrl=revoked.pem":                    "sslcrl asks for",
		secretURL + "?gssencmode=require":                    "gssencmode asks for",
		secretURL + "?sslfactory=com.example.Pinned":         "sslfactory",
		secretURL + "?search_path=a%20b":                     "search path must be",
		secretURL + "?hostaddr=127.0.0.1,127.0.0.2":          "one host name for each",
		secretURL + "?ssl_min_protocol_version=TLSv9":        "TLSv1.3",
	} {
		if _, err := Parse(text, ""); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}

func TestAURLInAnyOfLibpqsVariablesIsNeitherSentNorShown(t *testing.T) {
	for name := range strings.FieldsSeq("PGHOST PGPORT PGDATABASE PGUSER PGAPPNAME PGOPTIONS PGTZ PGSERVICE PGSSLMODE PGSSLROOTCERT " +
		"PGCONNECT_TIMEOUT PGTARGETSESSIONATTRS PGCHANNELBINDING PGREQUIREAUTH PGMINPROTOCOLVERSION") {
		for _, value := range []string{"postgresql+psycopg2://ann:hunter2@db.test/shop", "host=db.test password=hunter2", "ann:hunter2@db.test/shop"} {
			t.Run(name, func(t *testing.T) {
				t.Setenv("PGHOST", "db.test")
				t.Setenv(name, value)
				if _, err := Parse("", ""); err == nil || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("%s: got %v", value, err)
				}
			})
		}
	}
}

func randomText(random *rand.Rand) string {
	pieces := strings.Split(`@ : / ? # & = % + ; , ' " \ %41 é 5432 x`, " ")
	var text strings.Builder
	for range 1 + random.IntN(5) {
		text.WriteString(append(pieces, " ")[random.IntN(len(pieces)+1)])
	}
	return text.String()
}

func TestAnEncodedPasswordSurvivesEveryForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		password := randomText(random)
		for _, text := range []string{
			"postgresql+pg8000://" + url.UserPassword("ann", password).String() + "@db.test/shop",
			"jdbc:postgresql://db.test/shop?password=" + url.QueryEscape(password),
			"host=db.test password='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password) + "'",
			Build(map[string]string{"host": "db.test", "password": password}),
		} {
			if got := parse(t, text).Pool.ConnConfig.Password; got != password {
				t.Fatalf("%q gives the password %q", text, got)
			}
		}
	}
}

func TestARawPasswordIsReadAsOneOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		text := "postgres://ann:" + randomText(random) + "hunter" + randomText(random) + "@db.test/shop?sslmode=require"
		a, err := Parse(text, "")
		shown := fmt.Sprint(err)
		if err == nil {
			c := a.Pool.ConnConfig
			shown = fmt.Sprint(c.Host, c.Database, c.User, c.RuntimeParams, a.SearchPath)
		}
		if strings.Contains(shown, "hunter") {
			t.Fatalf("%q gives %s", text, shown)
		}
	}
}

func TestURLForAnotherRole(t *testing.T) {
	for text, want := range map[string]string{
		plain: "postgres://my%20role@db.test:6432/shop",
		"postgresql+psycopg://ann:pw@[::1]/a%40b%2Fc?ssl=true&schema=App&options=-c%20role%3Downer": "postgres://my%20role@[::1]:5432/a%40b%2Fc?search_path=%22App%22&sslmode=require",
		"jdbc:postgresql://a.test,b.test:2/shop?ssl=true&password=pw":                               "postgres://my%20role@/shop?host=a.test%2Cb.test&port=5432%2C2&sslmode=verify-full",
		"host=/run/pg user=ann password=pw":                                                         "postgres://my%20role@/ann?host=%2Frun%2Fpg&port=5432",
		plain + "?options=endpoint%3Dep-1&channel_binding=require&sslpassword=pw":                   "postgres://my%20role@db.test:6432/shop?channel_binding=require&options=endpoint%3Dep-1",
	} {
		original := parse(t, text)
		got := original.URLFor("my role")
		if again := parse(t, got); got != want || again.URLFor("my role") != want || again.Database() != original.Database() {
			t.Errorf("%s gives\n%s, want\n%s", text, got, want)
		}
	}
	t.Setenv("PGSSLMODE", "verify-full")
	if got := parse(t, plain).URLFor("r"); !strings.HasSuffix(got, "?sslmode=verify-full") {
		t.Errorf("PGSSLMODE is lost from %s", got)
	}
}
