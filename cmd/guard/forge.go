package main

import (
	"github.com/spf13/pflag"

	"guard.example/guard/internal/forge"
)

func declareForge(flags *pflag.FlagSet, appINI *string) {
	flags.StringVar(appINI, "forge", "", "every repository of the Gitea or Forgejo whose config file is `APP_INI`")
}

// openForge finds an instance, and goes on as the forge's user.
func (s *session) openForge(appINI string) (*forge.Instance, error) {
	instance, err := forge.Find(appINI, s.git.Env)
	if err != nil {
		return nil, err
	}
	s.admin = s.operator()
	return instance, instance.AssumeUser()
}
