package formats

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// The picture has a lane for each stage and a row for each entry. It grows downward, so its width suits a phone.
const (
	pictureWidth = 400
	laneWidth    = 24
	labelLeft    = 152
	headHeight   = 26
	rowHeight    = 28
	noteHeight   = 14
)

// StagePath draws the steps and refusals of t in order, each linked to #entry-N.
// It needs no style sheet and follows the colour of the text around it.
// It returns nothing if t has no steps.
func StagePath(t *record.Trace) template.HTML {
	path := moves(t)
	if len(path) == 0 {
		return ""
	}
	var lines, rows strings.Builder
	y, fromX, fromY := headHeight+rowHeight/2, 0, 0
	lineEffect := advanced
	for _, m := range path {
		x := lane(m.stage)
		if m.effect != refused { // The path goes past a refusal, which changed nothing.
			if fromY != 0 {
				drawLine(&lines, lineEffect, fromX, fromY, x, y)
			}
			fromX, fromY, lineEffect = x, y, m.effect
		}
		drawRow(&rows, m, y)
		y += rowHeight
		if m.note() != "" {
			y += noteHeight
		}
	}
	height := y - rowHeight/2

	var b strings.Builder
	title := pathTitle(path)
	fmt.Fprintf(&b, `<svg class="stage-path" viewBox="0 0 %d %d" width="100%%" height="%[2]d" preserveAspectRatio="xMinYMin meet" `+
		`role="group" aria-label="%s" fill="currentColor" font-family="system-ui, sans-serif" font-size="14">`+"\n<title>%[3]s</title>\n",
		pictureWidth, height, title)
	for s := range unknownStage {
		name := fmt.Sprint(int(s) + 1)
		if s == reportingIssue {
			name = "!"
		}
		fmt.Fprintf(&b, `<g class="path-lane"><title>%s</title><text x="%d" y="14" text-anchor="middle" font-size="11" opacity=".7">%s</text>`+
			`<path d="M%[2]d 22V%[4]d" stroke="currentColor" opacity=".14"/></g>`+"\n", s, lane(s), name, height)
	}
	return template.HTML(b.String() + lines.String() + rows.String() + "</svg>")
}

func lane(s stage) int { return laneWidth/2 + laneWidth*int(min(s, reportingIssue)) }

func pathTitle(path []move) string {
	count := func(t effect) (n int) {
		for _, m := range path {
			if m.effect == t {
				n++
			}
		}
		return n
	}
	return fmt.Sprintf("Path through the stages: %s, %s, %s, %s", plain.Count(len(path)-count(refused), "step"),
		plain.Count(count(loopback), "loopback"), plain.Count(count(asked), "clarification"), plain.Count(count(refused), "refusal"))
}

const dashed = ` stroke-dasharray="4 3"`

// looks gives the colour and the shape of each effect, and the dashes of the line that follows it.
// The colours stand out on white and on near-black. Shapes and notes say the same without them.
var looks = map[effect]struct{ colour, shape, dashes string }{
	advanced:  {"currentColor", `<circle r="5"/>`, ""},
	loopback:  {"#c27803", `<path d="M-8 0L6-7V7Z"/>`, dashed},
	asked:     {"#3b82f6", `<path d="M0-7L7 0L0 7L-7 0Z"/>`, dashed},
	answered:  {"#3b82f6", `<path d="M0-7L7 0L0 7L-7 0Z"/>`, ""},
	refused:   {"#e5484d", `<path d="M-5-5L5 5M5-5L-5 5" stroke="#e5484d" stroke-width="2.5" stroke-linecap="round"/>`, ""},
	blocked:   {"#e5484d", `<rect x="-6" y="-6" width="12" height="12" rx="2"/>`, dashed},
	completed: {"#22a05a", `<circle r="7"/>`, ""},
}

// drawLine joins two rows. It turns just above the lower one, so that it misses any refusal between them.
func drawLine(b *strings.Builder, after effect, x1, y1, x2, y2 int) {
	fmt.Fprintf(b, `<path class="path-line" d="M%d %dV%dC%[1]d %[4]d %[5]d %[4]d %[5]d %[6]d" fill="none" stroke="%s" stroke-width="2" opacity=".6"%s/>`+"\n",
		x1, y1, y2-rowHeight, y2-rowHeight/2, x2, y2, looks[after].colour, looks[after].dashes)
}

func drawRow(b *strings.Builder, m move, y int) {
	fmt.Fprintf(b, `<a class="path-%s" href="#entry-%d"><g transform="translate(%d %d)" fill="%s">`, m.effect, m.id, lane(m.stage), y, looks[m.effect].colour)
	b.WriteString(looks[m.effect].shape)
	fmt.Fprintf(b, `</g><text class="path-label" x="%d" y="%d">#%d %s</text>`, labelLeft, y+5, m.id, m.stage)
	note := m.note()
	if note != "" {
		fmt.Fprintf(b, `<text class="path-note" x="%d" y="%d" font-size="12" opacity=".75">%s</text>`, labelLeft, y+5+noteHeight+1, note)
	}
	b.WriteString("</a>\n")
}
