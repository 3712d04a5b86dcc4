package main

import (
	"time"

	"github.com/spf13/pflag"
)

// flagGroup is a set of flags and the commands that take them.
type flagGroup struct {
	*pflag.FlagSet
	commands []string
	// fromEnvironment gives each flag a variable.
	fromEnvironment bool
}

// flagGroups declares the flags. What they mean is in help/ and docs/configuration.md.
func (s *settings) flagGroups() []flagGroup {
	declare := func(declare func(*pflag.FlagSet)) *pflag.FlagSet {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		declare(flags)
		return flags
	}
	return []flagGroup{
		{declare(s.declareEnvFileFlag), []string{"serve", "demo", "doctor", "invoke", "setup"}, true},
		{declare(s.declareToolFlags), []string{"serve", "demo", "doctor", "invoke"}, true},
		{declare(s.declareServerFlags), []string{"serve", "demo"}, true},
		{declare(s.declareAccessFlags), []string{"serve", "demo"}, true},
		{declare(s.declareDemoFlags), []string{"demo"}, false},
		{declare(s.declareInvokeFlags), []string{"invoke"}, false},
		{declare(s.setup.declare), []string{"setup"}, false},
		{declare(s.plugin.declare), []string{"plugin"}, false},
	}
}

func (s *settings) declareEnvFileFlag(flags *pflag.FlagSet) {
	flags.StringVar(&s.envFile, "env-file", "", "")
}

func (s *settings) declareToolFlags(flags *pflag.FlagSet) {
	source := &s.service.Source
	source.Timeout, source.KeepLowerTimeout, source.LockTimeout = 15*time.Second, true, 2*time.Second
	flags.Func("timeout", "", func(text string) error {
		source.KeepLowerTimeout = false
		return setDuration(&source.Timeout)(text)
	})
	flags.Func("lock-timeout", "", setDuration(&source.LockTimeout))
	flags.IntVar(&s.service.Limits.MaxRows, "max-rows", 500, "")
	flags.IntVar(&s.service.Limits.MaxBytes, "max-bytes", 256<<10, "")
	flags.IntVar(&source.PoolSize, "pool-size", 8, "")
	flags.Func("allow-function", "", eachEntry(s.allowFunction))
	flags.Func("show-column", "", eachEntry(s.showColumn))
	flags.Func("caller-roles", "", s.addCallerRoles)
	flags.Func("role-claim", "", s.setRoleClaim)
	flags.BoolVar(&s.service.Diagnostics, "diagnostics", false, "")
	flags.BoolVar(&source.AllowSuperuser, "allow-superuser", false, "")
	flags.StringSliceVar(&s.service.Databases, "databases", nil, "")
	flags.StringVar(&s.service.PasswordFile, "password-file", "", "")
	flags.StringVar(&s.service.PasswordCommand, "password-command", "", "")
	flags.StringVar(&s.service.ConfigFile, "config", "", "")
	flags.StringVar(&s.prebuilt, "prebuilt", "", "")
	flags.StringVar(&s.logLevel, "log-level", "", "")
	flags.StringVar(&s.loggingFormat, "logging-format", "standard", "")
	flags.Bool("disable-version-check", false, "") // Toolbox's; there is no check to disable.
}

func (s *settings) declareServerFlags(flags *pflag.FlagSet) {
	server := &s.server
	flags.StringVarP(&server.Listener.Address, "address", "a", "127.0.0.1", "")
	flags.IntVarP(&server.Listener.Port, "port", "p", 5000, "")
	flags.StringVar(&server.Listener.TLSCert, "tls-cert", "", "")
	flags.StringVar(&server.Listener.TLSKey, "tls-key", "", "")
	flags.BoolVar(&server.Stdio, "stdio", false, "")
	flags.BoolVar(&server.Transport.SSE, "sse", false, "")
	flags.StringVar(&server.Toolset, "toolset", "", "")
	flags.BoolVar(&server.DisableReload, "disable-reload", false, "")
}

func (s *settings) declareDemoFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.dumps, "load", nil, "")
}

func (s *settings) declareInvokeFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.caller, "caller", "", "")
}
