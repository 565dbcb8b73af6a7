// Package proof decides whether a ref may be deleted or rewritten without losing work.
//
// [Judge] applies the rule table to the updates of one operation and looks for the proof that each needs.
// [Check] gives the verdict and evidence for deleting each of many refs. Both read a repository through a [History],
// which package gitrepo provides, and neither starts a process, reads the environment or prints.
//
// A refusal is a [Verdict], not an error, and the zero Verdict refuses.
package proof
