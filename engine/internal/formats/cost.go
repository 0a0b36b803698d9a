package formats

import "strings"

// The weights are rough nanoseconds on goldmark's worst inputs, which BenchmarkSlowText lists.
const (
	costBudget   = 150_000_000
	markByteCost = 2    // a mark may search the rest of its paragraph for its end
	markPairCost = 12   // or be compared with every other mark there
	tickLineCost = 200  // a backtick builds a node for each line that it searches
	cellCost     = 1500 // short rows are padded, so a table can have far more cells than bytes
	levelCost    = 300  // every line visits every list and quote that is open
	maxMarkers   = 32   // bullets and quote marks that start one line
)

// parseCost bounds from above, in one pass, the work of parsing text and writing it out.
// goldmark is quadratic in several ways, and a parse cannot be interrupted.
func parseCost(text string) int64 {
	var cost, lines, depth, escapedPipes int64
	var run paragraphRun
	for line := range strings.Lines(text) {
		markers, width := containers(line)
		if markers > maxMarkers {
			return costBudget + 1
		}
		if markers > 0 {
			depth = max(depth, markers, width/2)
		}
		if endsParagraph(line) {
			cost, run = cost+run.cost(), paragraphRun{}
		}
		run.add(line)
		lines++
		escapedPipes += int64(strings.Count(line, `\|`))
	}
	return cost + run.cost() + lines*depth*levelCost + escapedPipes*escapedPipes*markPairCost
}

// paragraphRun measures lines that may belong to one paragraph or table.
type paragraphRun struct{ size, lines, marks, backticks, columns int64 }

func (r *paragraphRun) add(line string) {
	var pipes int64
	for i := range len(line) {
		switch line[i] {
		case '*', '_', '~', '[', ']', '<', '(', '@':
			r.marks++
		case '`':
			r.marks++
			r.backticks++
		case '|':
			pipes++
		}
	}
	r.size += int64(len(line))
	r.lines++
	r.columns = max(r.columns, pipes)
}

func (r *paragraphRun) cost() int64 {
	cost := r.marks*(r.size*markByteCost+r.marks*markPairCost) + r.backticks*r.lines*tickLineCost
	if r.columns > 0 {
		cost += (r.columns + 1) * r.lines * cellCost
	}
	return cost
}

// endsParagraph reports whether no paragraph can continue on this line. It may err toward false.
func endsParagraph(line string) bool {
	isItem := strings.HasPrefix(line, "- ") && strings.Trim(line[2:], " \t\n|:-") != ""
	return isItem || strings.HasPrefix(line, "## ") || strings.Trim(line, " \t\n") == ""
}

// containers counts the quote marks and bullets that start a line, and the columns up to the last of them.
func containers(line string) (markers, width int64) {
	var column int64
	for i := range len(line) {
		column++
		switch c := line[i]; {
		case c == '\t':
			column += 3
		case c == ' ' || '0' <= c && c <= '9':
		case c == '>', strings.IndexByte("-+*.)", c) >= 0 && (i+1 == len(line) || line[i+1] <= ' '):
			markers, width = markers+1, column+1
		default:
			return markers, width
		}
	}
	return markers, width
}
