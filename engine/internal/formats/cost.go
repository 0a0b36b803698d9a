package formats

import "strings"

// The weights are rough nanoseconds on goldmark's worst inputs, which BenchmarkSlowText lists.
const (
	costBudget    = 150_000_000
	markByteCost  = 2   // A mark may search the rest of its paragraph for its end,
	markPairCost  = 12  // or be compared with every other mark there.
	tickLineCost  = 200 // A backtick builds a node for each line that it searches.
	levelCost     = 300 // Every line visits every list that is open,
	levelByteCost = 10  // and each of those lists indents all that it holds.
)

// parseCost bounds from above, in one pass, the work of parsing text and writing it out.
// goldmark is quadratic in several ways, and a parse cannot be interrupted.
func parseCost(text string) int64 {
	var cost, lines, depth int64
	var run paragraphRun
	for line := range strings.Lines(text) {
		isItem := strings.HasPrefix(line, "- ") && listStart().MatchString(line)
		if isItem || strings.Trim(line, " \t\n") == "" {
			cost, run = cost+run.cost(), paragraphRun{}
		}
		run.add(line)
		lines++
		depth = max(depth, listDepth(line))
	}
	return cost + run.cost() + depth*(lines*levelCost+int64(len(text))*levelByteCost)
}

// paragraphRun measures lines that may belong to one paragraph.
type paragraphRun struct{ size, lines, marks, backticks int64 }

func (r *paragraphRun) add(line string) {
	for i := range len(line) {
		switch line[i] {
		case '*', '_', '~', '[', ']', '(', '@':
			r.marks++
		case '`':
			r.marks++
			r.backticks++
		}
	}
	r.size += int64(len(line))
	r.lines++
}

func (r *paragraphRun) cost() int64 {
	return r.marks*(r.size*markByteCost+r.marks*markPairCost) + r.backticks*r.lines*tickLineCost
}

// listDepth bounds how many lists are open after a line, if it starts an item. Each list takes at least two columns.
func listDepth(line string) int64 {
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t-*.)0123456789"))]
	if !strings.ContainsAny(margin, "-*.)") {
		return 0
	}
	columns := len(margin) + 3*strings.Count(margin, "\t")
	return int64(columns / 2)
}
