package sqlguard

import (
	"fmt"
	"strings"
)

// Refusal says why a text may not run.
type Refusal struct {
	Message string
	// Malformed is true for text that is not valid SQL, and false for valid SQL that may not run.
	Malformed bool
	// Offset is the byte of the text at which a malformed statement goes wrong.
	Offset int
}

func (r *Refusal) Error() string { return r.Message }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Message: fmt.Sprintf(format, args...)}
}

func syntaxError(offset int, problem string) *Refusal {
	return &Refusal{Message: "syntax error: " + problem, Malformed: true, Offset: offset}
}

func refuseCommand(command string) *Refusal {
	return refuse("%s is refused: this connection is read-only. Only SELECT, WITH and EXPLAIN of a query can run.",
		strings.ToUpper(command))
}

// otherCommands start every statement of PostgreSQL's that is not a query. Any other first word is a typo.
var otherCommands = set(`abort alter analyse analyze begin call checkpoint close cluster comment commit copy create
	deallocate declare delete discard do drop end execute fetch grant import insert listen load lock merge move notify
	prepare reassign refresh reindex release repack reset revoke rollback savepoint security set start truncate
	unlisten update vacuum wait`)

// refuseStart explains why a statement may not start with the token at i.
func (p *parser) refuseStart(i int) *Refusal {
	first := p.at(i)
	switch command := first.keyword(); {
	case first.kind == 0:
		return syntaxError(len(p.text), "expected a query")
	case command == "show":
		return refuse("SHOW cannot run here. Use: %s", equivalentOfShow(p.tokens[i+1:]))
	case command == "table":
		return refuse("TABLE cannot run here. Use: SELECT * FROM %s", p.excerpt(i+1, "name"))
	case command == "values":
		return refuse("VALUES cannot run here. Use: SELECT * FROM (VALUES %s) AS v", p.excerpt(i+1, "..."))
	case command == "describe" || command == "desc" || first.isSymbol(`\`):
		return syntaxError(first.start, "this is not PostgreSQL's SQL; use "+catalogTools)
	case otherCommands[command]:
		return refuseCommand(command)
	}
	return syntaxError(first.start, "a statement starts with SELECT, WITH or EXPLAIN")
}

// excerpt returns the statement from token i on, or the placeholder where that is too long to repeat.
func (p *parser) excerpt(i int, placeholder string) string {
	const maxExcerpt = 200
	end := p.tokens[len(p.tokens)-1].end
	if i >= len(p.tokens) || p.at(i-2).isSymbol("(") || end-p.tokens[i].start > maxExcerpt {
		return placeholder
	}
	return p.text[p.tokens[i].start:end]
}

const catalogTools = "the list_tables or describe_table tool"

func equivalentOfShow(argument tokens) string {
	var name strings.Builder
	for _, t := range argument {
		name.WriteString(t.value)
	}
	switch setting := name.String(); setting {
	case "", "all":
		return "SELECT name, setting FROM pg_settings"
	case "tables", "schemas":
		return catalogTools
	case "databases":
		return "SELECT datname FROM pg_database"
	case "transactionisolationlevel":
		return "SELECT current_setting('transaction_isolation')"
	case "sessionauthorization":
		return "SELECT session_user"
	default:
		if setting != "timezone" && len(argument) > 1 && !argument[1].isSymbol(".") {
			return catalogTools
		}
		return fmt.Sprintf("SELECT current_setting('%.128s')", strings.ReplaceAll(setting, "'", "''"))
	}
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for member := range strings.FieldsSeq(words) {
		members[member] = true
	}
	return members
}
