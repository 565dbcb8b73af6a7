package forge

import (
	"context"
	"fmt"
	"strings"

	"guard.example/guard/proof"
)

// actionsUser is the id of the built-in user as which the forge's own automation pushes. It exists on every instance,
// and its pushes start no workflow. With an id that is nobody's, the forge would list a branch but never a tag.
const actionsUser = "-2"

// Announce tells the forge of a ref that was created behind its back. It lists branches and tags from its database,
// which learns of them from its post-receive hook.
func (g Git) Announce(ctx context.Context, r Repository, ref proof.RefName, id proof.ID) error {
	owner, name, _ := strings.Cut(r.Name, "/")
	name, wiki := strings.CutSuffix(name, ".wiki")
	return g.In(r.Dir).With(
		"SSH_ORIGINAL_COMMAND=gitea-internal", "GITEA_PUSHER_ID="+actionsUser, "GITEA_PUSHER_NAME=guard",
		"GITEA_REPO_USER_NAME="+owner, "GITEA_REPO_NAME="+name, fmt.Sprint("GITEA_REPO_IS_WIKI=", wiki),
	).RunHook(ctx, "post-receive", fmt.Appendf(nil, "%s %s %s\n", strings.Repeat("0", len(id)), id, ref))
}
