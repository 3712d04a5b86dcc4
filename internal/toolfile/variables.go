package toolfile

import (
	"cmp"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

var (
	variablePattern = lazy.Regexp(`\$\{\w+(:[^}]*)?\}`)
	// Toolbox reads {description: Which film?}, where our YAML library would end the value at the question mark.
	questionPattern = lazy.Regexp(`[^\s,{\[-] *\?`)
)

// variables carries ${NAME} through the YAML parser as a plain word: its braces
// would end a flow map, and its value must never be read as YAML.
type variables struct {
	marker string // stands on both sides of an index into uses, or twice for a question mark
	uses   []variable
}

type variable struct {
	name, value string
	set         bool
	line        int
}

// markVariables replaces each variable with a word for expand. A default that
// applies is the file's own text, so it stays YAML, as in ${PASSWORD:""}.
func markVariables(text string, lookupEnv func(string) (string, bool)) (string, variables) {
	// No YAML escape, number or indicator starts with Q.
	v := variables{marker: "Q" + rand.Text()}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = variablePattern().ReplaceAllStringFunc(line, func(use string) string {
			name, fallback, hasFallback := strings.Cut(use[len("${"):len(use)-len("}")], ":")
			value, set := lookupEnv(name)
			if !set && hasFallback {
				return fallback
			}
			v.uses = append(v.uses, variable{name: name, value: value, set: set, line: i + 1})
			return v.marker + strconv.Itoa(len(v.uses)-1) + v.marker
		})
		if questionPattern().MatchString(lines[i]) {
			lines[i] = strings.ReplaceAll(lines[i], "?", v.marker+v.marker)
		}
	}
	return strings.Join(lines, "\n"), v
}

// expand returns a scalar with its variables' values, and with their names for use in messages.
// A variable that is not set keeps its name in both.
func (v variables) expand(scalar string) (text, written string, unset *variable) {
	values := strings.Split(scalar, v.marker)
	names := strings.Split(scalar, v.marker)
	for i := 1; i < len(values); i += 2 {
		if values[i] == "" {
			values[i], names[i] = "?", "?"
			continue
		}
		index, _ := strconv.Atoi(values[i])
		use := v.uses[index]
		values[i], names[i] = use.value, "${"+use.name+"}"
		if !use.set {
			values[i], unset = names[i], cmp.Or(unset, &use)
		}
	}
	return strings.Join(values, ""), strings.Join(names, ""), unset
}

func (r *reader) requireVariables(nodes ...*node) {
	for _, n := range nodes {
		if n.unset != nil {
			r.failf(n.unset.line, "environment variable %s is not set; set it, or write ${%[1]s:default}", n.unset.name)
		}
		r.requireVariables(n.items...)
		for _, e := range n.entries {
			r.requireVariables(e.key, e.value)
		}
	}
}
