package command

import (
	"guard.example/guard/internal/action"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// verdictEntry is a verdict as check, prune and push show it.
type verdictEntry struct {
	Ref     proof.RefName `json:"ref"`
	Old     proof.ID      `json:"old"`
	New     proof.ID      `json:"new,omitempty"`
	Allowed bool          `json:"allowed"`
	Proof   *proof.Proof  `json:"proof"`
	Witness proof.RefName `json:"witness,omitempty"`
	Landing proof.ID      `json:"landing,omitempty"`
	Reason  proof.Reason  `json:"reason,omitempty"`
	// Evidence puts the proof or the reason into words.
	Evidence string `json:"evidence"`
}

func verdictEntries(words explain.Wording, verdicts []proof.Verdict) []verdictEntry {
	entries := make([]verdictEntry, len(verdicts))
	for i, v := range verdicts {
		entries[i] = verdictEntry{
			Ref: v.Update.Ref, Old: v.Update.Old, New: v.Update.New, Allowed: v.Allowed(),
			Witness: v.Witness.Name, Landing: v.Landing, Reason: v.Reason, Evidence: text.Escape(words.Why(v)),
		}
		if v.Allowed() {
			entries[i].Proof = &v.Proof
		}
	}
	return entries
}

func describeVerdicts(page *action.Page, entries []verdictEntry) {
	rows := make([][]action.Cell, len(entries))
	for i, e := range entries {
		rows[i] = []action.Cell{action.Plain(shortName(e.Ref)), proofCell(e.Proof), action.Plain(e.Evidence)}
	}
	page.Table([]string{"REF", "PROOF", "EVIDENCE"}, rows)
}

func proofCell(p *proof.Proof) action.Cell {
	if p == nil {
		return action.Bad("refused")
	}
	return action.Good(string(*p))
}
