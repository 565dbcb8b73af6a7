package lines

// Catalog compares a profile with many others at once, in a time that depends on what they share.
type Catalog struct {
	sizes []int
	// last leads to the holders of the chunks in each slot, which are chained. The first of all is none, and ends every chain.
	last    []int32
	holders []holder
}

type holder struct {
	chunk                     Chunk
	position, count, previous int32
}

// NewCatalog returns a catalog of the profiles.
func NewCatalog(profiles []Profile) Catalog {
	chunks := 0
	for _, profile := range profiles {
		chunks += len(profile)
	}
	c := Catalog{make([]int, len(profiles)), make([]int32, 2*chunks+1), make([]holder, 1, chunks+1)}
	for i, profile := range profiles {
		for chunk, count := range profile.counts {
			c.sizes[i] += count * chunk.size()
			last := &c.last[chunk.slot(len(c.last))]
			c.holders = append(c.holders, holder{chunk, int32(i), int32(count), *last})
			*last = int32(len(c.holders) - 1)
		}
	}
	return c
}

// Like returns, by their positions, the profiles that are at least so similar to the given one, with their similarity.
// That is the percentage of the larger blob that both hold, which is how git scores a rename.
func (c Catalog) Like(profile Profile, least int) map[int]int {
	shared, size := make([]int, len(c.sizes)), 0
	for chunk, count := range profile.counts {
		size += count * chunk.size()
		for h := c.holders[c.last[chunk.slot(len(c.last))]]; h.count > 0; h = c.holders[h.previous] {
			if h.chunk == chunk {
				shared[h.position] += min(count, int(h.count)) * chunk.size()
			}
		}
	}
	like := map[int]int{}
	for i, bytes := range shared {
		if larger := max(1, size, c.sizes[i]); 100*bytes >= least*larger {
			like[i] = 100 * bytes / larger
		}
	}
	return like
}
