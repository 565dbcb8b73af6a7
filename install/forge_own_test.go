package install

import (
	"fmt"
	"net/http"

	"code.gitea.io/sdk/gitea"

	"guard.example/guard/testrepos"
)

// ownCommits pushes as one user in four ways, of which none may drop what another pushed.
func ownCommits(v visit) {
	clone := v.Create("own")
	server := v.Shell("alice/own.git").With("GIT_DIR=.")
	clone.Sh(`ssh-keygen -q -t ed25519 -N '' -f ../deploy-key`)
	v.Must(testrepos.Err(v.API.CreateDeployKey(alice, "own", gitea.CreateKeyOption{Title: "docs", Key: clone.Read("../deploy-key.pub")})))
	clone.Git("remote", "add", "ssh", v.forge.SSH("own"))
	const (
		overHTTP   = `git push -f origin t`
		overSSH    = `git push -f ssh t`
		withDeploy = `GIT_SSH_COMMAND="${GIT_SSH_COMMAND% -i *} -i ../deploy-key" git push -f ssh t`
	)
	clone.Sh(`topic; add a 1;` + withDeploy + `; amend a 2`)
	clone.Refuses(server, overSSH).Has("came from deploy key")
	clone.Allows(server, withDeploy).Has("(own)")
	clone.Sh(`add b 1;` + overSSH + `; amend b 2`)
	clone.Refuses(server, overHTTP).Has("came from alice with SSH key")
	clone.Allows(server, overSSH).Has("(own)")

	clone.Sh(`add c 1;` + overHTTP)
	index := v.openPull("own", "t")
	for _, style := range []string{"merge", "rebase"} {
		clone.Sh(`on main; add ` + style + ` ahead; git push -q; on t`)
		v.Post(http.StatusOK, fmt.Sprintf("/repos/alice/own/pulls/%d/update?style=%s", index, style))
		clone.Allows(server, `amend c `+style+`;`+overHTTP).Has("(own)")
	}
	edit := gitea.CreateFileOptions{FileOptions: gitea.FileOptions{BranchName: "t"}, Content: encoded("text")}
	v.Must(testrepos.Err(v.API.CreateFile(alice, "own", "web.txt", edit)))
	clone.Refuses(server, overHTTP).Has("came from the forge")
}
