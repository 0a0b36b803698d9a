package tokenizer

// symbol is a piece of the word that is being merged. It stays at the index of its first byte.
type symbol struct {
	id             int32 // none once it is merged into the symbol before it
	previous, next int32
}

// addBPE encodes word by starting from its bytes and merging neighbours, the lowest rank first,
// and the leftmost among equals. A word of n bytes costs n log n.
func (e *encoding) addBPE(word string) {
	e.symbols, e.candidates = e.symbols[:0], e.candidates[:0]
	for i := range len(word) {
		if id := intAt(e.sections[byteIDsSection], int(word[i])); id != none {
			at := int32(len(e.symbols))
			e.symbols = append(e.symbols, symbol{id, at - 1, at + 1})
		}
	}
	symbols := e.symbols
	if len(symbols) == 0 {
		return
	}
	symbols[len(symbols)-1].next = none
	for i := range symbols {
		e.proposeMerge(int32(i))
	}
	for len(e.candidates) > 0 {
		c := e.candidates.pop()
		left := &symbols[c.at]
		if left.id != c.left || left.next == none || symbols[left.next].id != c.right {
			continue // one of the two has been merged since
		}
		right := &symbols[left.next]
		left.id, left.next, right.id = c.result, right.next, none
		if left.next != none {
			symbols[left.next].previous = c.at
		}
		e.proposeMerge(left.previous)
		e.proposeMerge(c.at)
	}
	for at := int32(0); at != none && !e.full(); at = symbols[at].next {
		e.add(symbols[at].id)
	}
}

// proposeMerge queues the merge of the symbol at an index with the next, if the model has one.
func (e *encoding) proposeMerge(at int32) {
	if at == none || e.symbols[at].next == none {
		return
	}
	left, right := e.symbols[at].id, e.symbols[e.symbols[at].next].id
	starts, merges := e.sections[mergeStartsSection], e.sections[mergesSection]
	low, high := int(intAt(starts, int(left))), int(intAt(starts, int(left)+1))
	for 0 <= low && low < high {
		middle := low + (high-low)/2
		found := intAt(merges, 3*middle)
		switch {
		case found < right:
			low = middle + 1
		case found > right:
			high = middle
		default:
			e.candidates.push(candidate{merge{left, right, intAt(merges, 3*middle+1), intAt(merges, 3*middle+2)}, at})
			return
		}
	}
}

// merge is a rule of the model: two neighbouring ids become one.
type merge struct{ left, right, rank, result int32 }

// candidate is a merge that fitted the symbol at an index when it was queued.
type candidate struct {
	merge
	at int32
}

func (c candidate) before(o candidate) bool {
	return c.rank < o.rank || c.rank == o.rank && c.at < o.at
}

// mergeQueue is a binary heap. It does not use container/heap, which would allocate for every element.
type mergeQueue []candidate

func (q *mergeQueue) push(c candidate) {
	heap := append(*q, c)
	i := len(heap) - 1
	for ; i > 0 && c.before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *q = c, heap
}

func (q *mergeQueue) pop() candidate {
	heap, size := *q, len(*q)-1
	first, last := heap[0], heap[size]
	i := 0
	for child := 1; child < size; i, child = child, 2*child+1 {
		if child+1 < size && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(last) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], *q = last, heap[:size]
	return first
}
