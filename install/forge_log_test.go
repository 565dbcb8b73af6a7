package install

import (
	"strings"

	"code.gitea.io/sdk/gitea"

	"guard.example/guard/internal/audit"
	"guard.example/guard/testrepos"
)

func logAndRestoreWithoutAShell(v visit) {
	const name, password = "asked", "throwaway-pw-1"
	clone := v.Create(name)
	branch := pushDraft(clone)
	tip := clone.Tip(branch)
	v.Must(testrepos.Err(v.API.AdminCreateUser(gitea.CreateUserOption{Username: reader, Email: "rita@example.com", Password: password, MustChangePassword: new(false)})))
	_, err := v.API.AddCollaborator(alice, name, reader, gitea.AddCollaboratorOption{Permission: new(gitea.AccessModeRead)})
	v.Must(err)
	asReader := func(name string) string {
		_, address, _ := strings.Cut(v.forge.HTTP(name), "@")
		return "http://" + reader + ":" + password + "@" + address
	}
	clone.Git("remote", "add", "reader", asReader(name))

	// guard allows this deletion, and Gitea does not.
	clone.Sh(`git push -q origin main:merged; ! git push -q reader :merged`)
	v.DeleteBranch(name, branch)
	for _, command := range [][]string{{"log"}, {"restore", branch}} {
		said := clone.Exits(1, "guard", append(command, "--remote", "reader", "--json")...).Output()
		if !strings.Contains(said, "may not push") || strings.Contains(said, tip.Short()) {
			v.T.Errorf("to a reader, %s says: %s", command[0], said)
		}
	}
	clone.Guard("verify", "--remote", "reader") // A CI job needs no more than that.
	// Gitea's pre-receive checks nothing in a wiki.
	v.editWiki(name)
	if result := clone.Try("guard", "log", "--remote", asReader(name+".wiki")); result.Status == 0 && clone.Try("git", "push", asReader(name+".wiki"), "main:other").Status != 0 {
		v.T.Errorf("a reader who cannot push to the wiki is shown its log: %s", result.Output())
	}

	fresh := v.CloneURL(v.forge.SSH(name), "fresh")
	log := testrepos.Decode[audit.Log](fresh, fresh.Guard("log", "--remote", "origin", "--json")).Records
	if len(log) != 2 || log[0].Old != tip || log[0].Operator != "" || log[0].Applied == nil || !*log[0].Applied ||
		log[1].Operator != reader || log[1].Applied == nil || *log[1].Applied {
		v.T.Errorf("the log reads %+v", log)
	}
	fresh.Guard("restore", "--remote", "origin", branch)
	if restored, _, err := v.API.GetRepoBranch(alice, name, branch); err != nil || restored.Commit.ID != string(tip) {
		v.T.Errorf("Gitea has %+v, %v", restored, err)
	}
}
