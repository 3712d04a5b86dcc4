package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// wantedError says what a flag takes, to one who gave it something else.
type wantedError string

func (w wantedError) Error() string { return string(w) }

// setDuration takes a bare number for seconds.
func setDuration(into *time.Duration) func(string) error {
	return func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if *into, err = time.ParseDuration(text); err != nil {
			return wantedByType["duration"]
		}
		return nil
	}
}

var listEntry = lazy.Regexp(`("[^"]*"|[^,])+`)

// eachEntry reads a list whose entries may hold SQL's quoted names, which pflag's lists would take for CSV's quotes.
func eachEntry(add func(entry string) error) func(string) error {
	return func(list string) error {
		for _, entry := range trimEntries(listEntry().FindAllString(list, -1)) {
			if err := add(entry); err != nil {
				return err
			}
		}
		return nil
	}
}

// allowFunction reads the name as SQL would, so that letter case and quotes mean the same here as there.
func (s *settings) allowFunction(name string) error {
	parts, ok := sqlguard.ParseName(name)
	if !ok || len(parts) > 2 {
		return wantedError("NAME or SCHEMA.NAME")
	}
	s.service.Source.AllowFunctions = append(s.service.Source.AllowFunctions, strings.Join(parts, "."))
	return nil
}

func (s *settings) showColumn(name string) error {
	parts, ok := sqlguard.ParseName(name)
	if !ok || len(parts) > 3 {
		return wantedError(`COLUMN, TABLE.COLUMN or SCHEMA.TABLE.COLUMN, with "quotes" where SQL needs them`)
	}
	s.service.Source.Secrets.Shown = append(s.service.Source.Secrets.Shown, parts)
	return nil
}

// setRoleClaim and addCallerRoles refuse the empty value that an unset shell variable gives, since everyone would then
// read as the login role.
func (s *settings) setRoleClaim(name string) error {
	if s.service.Source.Roles.Claim = strings.TrimSpace(name); s.service.Source.Roles.Claim == "" {
		return wantedError("a claim's name")
	}
	return nil
}

const wantedCallerRoles = wantedError("CALLER=ROLE, separated by commas")

func (s *settings) addCallerRoles(list string) error {
	if !strings.Contains(list, "=") {
		return wantedCallerRoles
	}
	return eachEntry(s.addCallerRole)(list)
}

// callerRole splits at the last equals sign, since a token's subject may hold others.
var callerRole = lazy.Regexp(`^"?(.+?)"?\s*=\s*"?([^="]+)"?$`)

func (s *settings) addCallerRole(entry string) error {
	roles := &s.service.Source.Roles
	match := callerRole().FindStringSubmatch(entry)
	if match == nil {
		return wantedCallerRoles
	}
	switch caller, role := match[1], match[2]; {
	case role == "none":
		return wantedError(`a role for each caller, and to PostgreSQL "none" means the login role`)
	case roles.ByCaller[caller] != "":
		return wantedError("each caller once")
	case roles.ByCaller == nil:
		roles.ByCaller = map[string]string{caller: role}
	default:
		roles.ByCaller[caller] = role
	}
	return nil
}
