package keep

import "guard.example/guard/proof"

// Ref is the root ref whose reflog holds the kept tips. Being outside refs/, it shows in no --all and travels nowhere.
const Ref proof.RefName = "GUARD_KEPT_HEAD"

// Expiry is how long a kept tip survives, as gc's settings write it.
const Expiry = "30.days"

// ExpiryKeys are the settings that install pins to Expiry. gc in a linked work tree sees the ref under a prefix,
// hence the star.
var ExpiryKeys = [...]string{"gc.*" + string(Ref) + ".reflogExpire", "gc.*" + string(Ref) + ".reflogExpireUnreachable"}
