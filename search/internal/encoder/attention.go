package encoder

import "github.com/thinklog/thinklog/search/internal/encoder/kernel"

// attention holds one layer's keys and values for a whole text, head by head, in the panels that kernel.Product takes.
type attention struct {
	heads, headSize int
	width           int // of the rows that come in and go out
	tokens          int

	keys   []float32 // for each head, a row for each dimension and a column for each token
	values []float32 // for each head, a row for each token and a column for each dimension

	// These hold one tile of queries for one head.
	scores, mixed []float32
}

// reset makes room for a text.
func (a *attention) reset(tokens int) {
	a.tokens = tokens
	paddedTokens, paddedHead := kernel.RoundUp(tokens, kernel.Panel), kernel.RoundUp(a.headSize, kernel.Panel)
	a.keys, a.values = zeros(a.keys, a.heads*a.headSize*paddedTokens), zeros(a.values, a.heads*tokens*paddedHead)
	a.scores, a.mixed = zeros(a.scores, kernel.Tile*paddedTokens), zeros(a.mixed, kernel.Tile*paddedHead)
}

// ofHead returns one head's part of the keys or the values.
func (a *attention) ofHead(all []float32, head int) []float32 {
	size := len(all) / a.heads
	return all[head*size:][:size]
}

// setKeys stores n rows as the keys of the tokens from first on.
func (a *attention) setKeys(first, n int, rows []float32) {
	for head := range a.heads {
		keys := a.ofHead(a.keys, head)
		for i := range n {
			token := first + i
			column := keys[token/kernel.Panel*kernel.Panel*a.headSize+token%kernel.Panel:]
			for d, v := range rows[i*a.width+head*a.headSize:][:a.headSize] {
				column[d*kernel.Panel] = v
			}
		}
	}
}

// setValues stores n rows as the values of the tokens from first on.
func (a *attention) setValues(first, n int, rows []float32) {
	for head := range a.heads {
		values := a.ofHead(a.values, head)
		for i := range n {
			row := rows[i*a.width+head*a.headSize:][:a.headSize]
			for d := 0; d < a.headSize; d += kernel.Panel {
				copy(values[d*a.tokens+(first+i)*kernel.Panel:][:kernel.Panel], row[d:])
			}
		}
	}
}

// attend sets each row of dst to the values mixed for that row of queries. It takes whole tiles.
func (a *attention) attend(dst, queries []float32) {
	paddedTokens, paddedHead := len(a.scores)/kernel.Tile, len(a.mixed)/kernel.Tile
	for head := range a.heads {
		keys, values := a.ofHead(a.keys, head), a.ofHead(a.values, head)
		for at := head * a.headSize; at < len(queries); at += kernel.Tile * a.width {
			kernel.Product(a.scores, queries[at:], a.width, keys, a.headSize)
			for r := range kernel.Tile {
				kernel.Softmax(a.scores[r*paddedTokens:][:paddedTokens], a.tokens)
			}
			kernel.Product(a.mixed, a.scores, paddedTokens, values, a.tokens)
			for r := range kernel.Tile {
				copy(dst[at+r*a.width:][:a.headSize], a.mixed[r*paddedHead:])
			}
		}
	}
}
