package command

import (
	"guard.example/guard/internal/action"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// verdicts is the list that check, prune and push report.
type verdicts struct {
	Refs []verdictEntry `json:"refs"`
}

type verdictEntry struct {
	Ref     proof.RefName `json:"ref"`
	Old     proof.ID      `json:"old"`
	New     proof.ID      `json:"new,omitempty"`
	Allowed bool          `json:"allowed"`
	Proof   *proof.Proof  `json:"proof"`
	Witness proof.RefName `json:"witness,omitempty"`
	Landing proof.ID      `json:"landing,omitempty"`
	Pull    proof.RefName `json:"pull,omitempty"`
	Reason  proof.Reason  `json:"reason,omitempty"`
	Near    *nearMiss     `json:"near,omitempty"`
	// Evidence puts the proof or the reason into words.
	Evidence string `json:"evidence"`
}

type nearMiss struct {
	In     proof.RefName `json:"in"`
	Commit proof.ID      `json:"commit"`
	Paths  []proof.Path  `json:"paths"`
}

func newVerdicts(words explain.Wording, list []proof.Verdict) verdicts {
	entries := make([]verdictEntry, len(list))
	for i, v := range list {
		entries[i] = verdictEntry{
			Ref: v.Update.Ref, Old: v.Update.Old, New: v.Update.New, Allowed: v.Allowed(),
			Witness: v.Witness.Name, Landing: v.Landing, Pull: v.Pull, Reason: v.Reason, Evidence: text.Escape(words.Why(v)),
		}
		if v.Near != nil {
			entries[i].Near = (*nearMiss)(v.Near)
			entries[i].Evidence += "; " + text.Escape(explain.Near(v))
		}
		if v.Allowed() {
			entries[i].Proof = &v.Proof
		}
	}
	return verdicts{Refs: entries}
}

func (v verdicts) Describe(page *action.Page) {
	rows := make([][]action.Cell, len(v.Refs))
	for i, e := range v.Refs {
		rows[i] = []action.Cell{action.Plain.Text(shortName(e.Ref)), proofCell(e.Proof), action.Plain.Text(e.Evidence)}
	}
	page.Table([]string{"REF", "PROOF", "EVIDENCE"}, rows)
}

func proofCell(p *proof.Proof) action.Cell {
	if p == nil {
		return action.Bad.Text("refused")
	}
	return action.Good.Text(string(*p))
}
