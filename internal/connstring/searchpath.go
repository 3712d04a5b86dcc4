package connstring

import (
	"errors"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

const schemaName = `\s*("([^"]|"")*"|[^\s,"]+)\s*`

var (
	// searchPathOption finds the setting among the server's command-line options, where a backslash escapes a space.
	searchPathOption = lazy.Regexp(`(?is)(?:^|\s)(?:-c\s*|--)search[_-]path=((?:[^\s\\]|\\.)*)`)
	schemaList       = lazy.Regexp(`^(` + schemaName + `(,` + schemaName + `)*)?$`)
)

// takeSearchPath removes the search path from the start-up parameters, because a pooler refuses or ignores it there.
func takeSearchPath(parameters map[string]string) (path string, _ error) {
	for _, match := range searchPathOption().FindAllStringSubmatch(parameters["options"], -1) {
		path = escaped().ReplaceAllString(match[1], "$1")
	}
	if parameters["options"] = searchPathOption().ReplaceAllString(parameters["options"], ""); strings.TrimSpace(parameters["options"]) == "" {
		delete(parameters, "options")
	}
	if own, given := parameters["search_path"]; given {
		path = own
	}
	delete(parameters, "search_path")
	if !schemaList().MatchString(path) {
		return "", errors.New(`in the database address, the search path must be names separated by commas, such as app,"My Schema"`)
	}
	return path, nil
}
