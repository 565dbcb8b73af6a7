package command

import (
	"fmt"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/prune"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// notes say why a report is not what the user may have expected.
type notes []prune.Note

func (n notes) Describe(page *action.Page) {
	for _, note := range n {
		page.Line(action.Plain.Text("note: " + note.Reason))
	}
}

// archiveNotes points out each name that was taken for an archive, although it does not say so. refs go with the names.
func archiveNotes(names []string, refs []proof.Ref) (n notes) {
	for i, name := range names {
		if archive := proof.Archive.Ref(unescaped(name)); refs[i].Name == archive {
			words := fmt.Sprintf("there is no branch or tag %s, so this is about the archive %s", name, archive)
			n = append(n, prune.Note{Code: prune.OnlyArchive, Reason: text.Escape(words)})
		}
	}
	return n
}
