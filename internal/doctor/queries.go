package doctor

import (
	"embed"
	"strings"

	"github.com/pgreadonly/pgreadonly/setup"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

//go:embed checks/*.sql
var files embed.FS

func file(name string) string {
	text, err := files.ReadFile("checks/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// query returns a file of checks/, with each {name} filled in. Most are the setup script's own queries, asked about the
// current role, so that doctor and the script cannot disagree.
func query(name string) sqlguard.Statement {
	forThisRole := strings.NewReplacer(
		"$1::oid", "(SELECT quote_ident(current_user)::regrole::oid)",
		"$2::text", "$names$"+setup.Part("secret_names")+"$names$",
		"$3::jsonb", "'[]'", "$4::oid[]", "'{}'::oid[]")
	parts := []string{"{acting}", file("acting"), "{marker}", setup.Part("marker")}
	for _, tag := range []string{"closed", "guarded", "extensions", "settings"} {
		parts = append(parts, "{"+tag+"}", forThisRole.Replace(setup.Part(tag)))
	}
	// Every query takes the same two parameters, whether it needs them or not.
	return sqlguard.MustTrust("WITH parameters AS (SELECT $1::name[], $2::boolean) SELECT * FROM (\n" +
		strings.NewReplacer(parts...).Replace(file(name)) + ") AS found")
}
