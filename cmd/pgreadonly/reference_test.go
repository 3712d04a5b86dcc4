package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var flagMention = regexp.MustCompile("(?:^|[ `\\[])--([a-z][a-z-]+)")

func TestTheManualAndTheHelpMatchTheFlags(t *testing.T) {
	content, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	manual, allHelp := string(content), ""
	known := []string{"help", "version", "hostname", "username"} // The last two are aws's, in an example.
	for name := range toolboxNames {
		known = append(known, name)
	}
	for _, group := range new(settings).flagGroups() {
		help, _ := helpPages.ReadFile("help/" + group.commands[0] + ".txt")
		group.VisitAll(func(flag *pflag.Flag) {
			known = append(known, flag.Name)
			row := regexp.MustCompile("(?m)^\\| [^|]*`--" + flag.Name + "[ `].*$").FindString(manual)
			hasDefault := !slices.Contains([]string{"", "false", "[]"}, flag.DefValue)
			// The flags of setup are on its own page.
			if group.commands[0] != "setup" && (row == "" || hasDefault && !strings.Contains(row, flag.DefValue)) {
				t.Errorf("docs/configuration.md needs a row for --%s with default %q", flag.Name, flag.DefValue)
			}
			if !strings.Contains(string(help), "--"+flag.Name) && flag.Name != "disable-version-check" {
				t.Errorf("help/%s.txt lacks --%s", group.commands[0], flag.Name)
			}
		})
	}
	for command := range commands {
		help, err := helpPages.ReadFile("help/" + command + ".txt")
		lines := strings.Split(string(help), "\n")
		if err != nil || len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
			t.Errorf("the help of %s does not fit on a screen of 80 by 24 (%v)", command, err)
		}
		allHelp += string(help)
	}
	for _, mention := range flagMention.FindAllStringSubmatch(manual+allHelp, -1) {
		if !slices.Contains(known, mention[1]) {
			t.Errorf("there is no flag --%s", mention[1])
		}
	}
}
