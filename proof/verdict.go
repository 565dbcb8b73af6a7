package proof

// Proof names why a change loses nothing. The zero value is no proof.
type Proof string

// The proofs, and the two ways in which a change needs none.
const (
	// Ancestor: the old tip is reachable from the default branch or a protected branch.
	Ancestor Proof = "ancestor"
	// Content: every change of the old tip has landed in such a branch.
	Content Proof = "content"
	// Retained: the old tip is reachable from another lasting ref.
	Retained Proof = "retained"
	// Carried: every change of the old tip has landed in the new tip or, if it is deleted, in another lasting branch.
	Carried Proof = "carried"
	// Leased: whoever rewrites the branch has seen what they drop and, in a clone, it is their own.
	Leased Proof = "lease"
	// Own: on a server, each dropped commit came to the branch by a push of the account that rewrites it.
	Own Proof = "own"

	// Free: the change drops nothing that guard looks after.
	Free Proof = "free"
	// Kept: the change needs no proof, provided that the caller keeps the old tip.
	Kept Proof = "kept"
)

// Contains reports whether the proof is one of the two forms of containment.
func (p Proof) Contains() bool { return p == Ancestor || p == Content }

// Reason says why a change has no proof.
type Reason string

// The reasons for a refusal.
const (
	// Undecided: the proofs could not be computed. The error that came with the verdict says why.
	Undecided Reason = "undecided"
	// Unproven: work would be lost.
	Unproven Reason = "unproven"
	// Annotated: no lasting ref names the annotated tag.
	Annotated Reason = "annotated"
	// NeedsArchive: the ref is protected or the default branch, and no archive holds its tip.
	NeedsArchive Reason = "needs_archive"
	// DefaultBranch: a push never deletes the default branch.
	DefaultBranch Reason = "default_branch"
	// ReservedName: refs/guard/ takes no refs.
	ReservedName Reason = "reserved_name"
	// MissingObject: the repository lacks the old or the new tip.
	MissingObject Reason = "missing_object"
)

// Verdict is the decision on one update. The zero value refuses.
type Verdict struct {
	Update Update
	Proof  Proof
	// Witness is the lasting ref that the proof rests on, if any, at the value that it had.
	Witness Ref
	// Pull is set if the proof rests on a pull ref.
	Pull RefName
	// Dropped counts the commits that an allowed push leaves on no ref.
	Dropped int
	// Landing is the commit of the witness that brought the work in: the last landing of a Content or Carried proof and,
	// from Check, the first commit along first parents that reaches the tip of an Ancestor proof.
	Landing ID

	// Reason is set when there is no proof.
	Reason Reason
	// AtStake counts the commits that a refused update would drop, and Newest holds the first few of them.
	AtStake int
	Newest  []ID
	// Others names whoever made the newest of them that is not the user's own, where that keeps a lease from holding.
	Others string
	// Near is set for some refused deletions.
	Near *NearMiss
}

// Allowed reports whether the update may go on.
func (v Verdict) Allowed() bool { return v.Proof != "" }
