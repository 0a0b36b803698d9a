package shard

import (
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/store"
)

func init() {
	// zapx sizes a new segment's buffer from the last one, plus room for a hundred
	// more documents, and the segment keeps that buffer. The tail has many tiny ones.
	zap.NewSegmentBufferNumResultsFactor = 0
}

// Part is a shard or a piece of the tail. It has one document for each entry of
// its span, in order, so document n is entry First+n.
type Part struct {
	span
	table
	name      string               // see partName
	Segment   segment.Segment      // nil if the part has Light instead
	Light     map[string][]Posting // by term
	file      os.FileInfo          // a shard's postings file when it was opened; nil for a part in memory
	path      string               // of a shard's folder
	textBytes int                  // how much text a part in memory was made from
	leftOut   *roaring.Bitmap      // the segment's documents that are outside span; nil except in an excerpt
}

// Posting says that document Doc of a part holds a term Count times.
type Posting struct{ Doc, Count uint16 }

// Field is the name of the only field in a segment.
const Field = "t"

// Filters look up these keys, followed by a value, as if they were terms. No word starts with one.
const (
	ProjectKey  = "\x01"
	SessionKey  = "\x02"
	TagKey      = "\x03"
	DecisionKey = "\x04"
)

// TwiceKey followed by a term lists the documents that hold the term twice, and OftenKey those that hold it more often.
// Searches read counts only from the last list, because decoding a count costs ten times as much as listing a document.
const (
	TwiceKey = "\x07"
	OftenKey = "\x05"
)

// CapturedKey comes before each term and filter key of a captured document.
const CapturedKey = "\x06"

// headingWeight is how many times a word in a heading counts.
const headingWeight = 3

// newPart indexes docs, which lie within s, in memory.
func newPart(s span, docs []Document) (*Part, error) {
	analyzed := make([]index.Document, s.count())
	for i := range analyzed {
		d := document.NewDocument("")
		d.AddIDField() // Bleve requires an ID field; nothing reads it
		analyzed[i] = d
	}
	p := analyzePart(s, docs, func(n int64, terms termField) { analyzed[n].(*document.Document).AddField(terms) })
	var err error
	if p.Segment, _, err = new(zap.ZapPlugin).New(analyzed); err != nil {
		return nil, fmt.Errorf("index entries %d to %d: %w", s.First, s.Last, err)
	}
	return p, nil
}

// newTailPart is newPart, but spares a part that will never become a shard the cost of a segment.
// Most writes replace such a part.
func newTailPart(s span, docs []Document) (*Part, error) {
	size := textBytes(docs)
	if !s.small() || size >= heavyBytes {
		return newPart(s, docs)
	}
	light := make(map[string][]Posting, size/8)
	p := analyzePart(s, docs, func(n int64, terms termField) {
		for term, f := range terms {
			light[term] = append(light[term], Posting{uint16(n), uint16(min(f.Frequency(), math.MaxUint16))})
		}
	})
	p.Light = light
	return p, nil
}

// analyzePart returns a part without postings, and gives add the terms of each document.
func analyzePart(s span, docs []Document, add func(n int64, terms termField)) *Part {
	p := &Part{span: s, textBytes: textBytes(docs), table: table{Rows: make([]Row, s.count())}}
	words := map[string]bool{}
	for i := range docs {
		n := docs[i].Seq - s.First
		var terms termField
		terms, p.Rows[n] = analyzeDocument(&docs[i], words)
		add(n, terms)
	}
	p.Words = joinWords(words)
	p.computeTotals()
	return p
}

// analyzeDocument returns the terms and the table row of d. It also adds to words
// the spellings that inexact matching may look for.
func analyzeDocument(d *Document, words map[string]bool) (termField, Row) {
	expected := min(len(d.Text)/8, 1000) + 4
	terms := make(termField, expected)
	var spare []index.TokenFreq // allocated in blocks
	add := func(term string, n int) {
		f := terms[term]
		if f == nil {
			if len(spare) == 0 {
				spare = make([]index.TokenFreq, expected/2)
			}
			f, spare = &spare[0], spare[1:]
			terms[term] = f
		}
		f.SetFrequency(f.Frequency() + n)
	}
	count := func(term string, n int) { add(Term(term, d.Captured), n) }
	length := uint32(0)
	analyze.Tokens(d.Searchable(), func(t *analyze.Token) {
		if t.Heading {
			count(t.Term, headingWeight)
		} else {
			count(t.Term, 1)
		}
		if !t.Stop && t.Form != analyze.Operator {
			length++
		}
		if t.Approximable() {
			words[t.Word] = true
		}
	})
	var repeated []string
	for term, f := range terms {
		if f.Frequency() > 1 {
			repeated = append(repeated, term)
		}
	}
	for _, term := range repeated {
		if n := terms[term].Frequency(); n == 2 {
			add(TwiceKey+term, 1)
		} else {
			add(OftenKey+term, n)
		}
	}
	count(ProjectKey+d.Project.String(), 1)
	count(SessionKey+d.Session.String(), 1)
	for _, tag := range d.Tags {
		count(TagKey+strings.ToLower(tag), 1)
	}
	if d.Decision {
		count(DecisionKey, 1)
	}
	row := RowOf(d)
	row.Length = max(length, 1)
	return terms, row
}

// RowOf returns a document's row, except for its Length.
func RowOf(d *Document) Row {
	return Row{
		Time: d.Time.UnixMicro(), Digest: d.Digest(), Project: ProjectID(d.Project, d.Captured), Session: ShortID(d.Session),
		Decision: d.StatesDecision(), Captured: d.Captured,
	}
}

// Term returns what a term or a filter's key is listed under.
func Term(term string, captured bool) string {
	if captured {
		return CapturedKey + term
	}
	return term
}

func textBytes(docs []Document) (n int) {
	for i := range docs {
		n += len(docs[i].Text)
	}
	return n
}

// Searchable returns the text, followed by the cues and the tags.
func (d *Document) Searchable() string {
	if len(d.Tags) == 0 {
		return d.WithCues()
	}
	return d.WithCues() + "\n" + strings.Join(d.Tags, "\n")
}

// ShortID hashes the id of a project or session for ranking, where a collision does little harm.
// Filters must be exact, so they use the keys instead.
func ShortID(id store.ID) uint32 { return crc32.ChecksumIEEE([]byte(id.String())) }

// ProjectID is like ShortID, but a project's captured documents count as a project of their own.
func ProjectID(id store.ID, captured bool) uint32 {
	return crc32.ChecksumIEEE([]byte(Term(id.String(), captured)))
}

// termField hands Bleve a field that is analyzed already.
type termField index.TokenFrequencies

func (termField) Name() string                        { return Field }
func (termField) Value() []byte                       { return nil }
func (termField) ArrayPositions() []uint64            { return nil }
func (termField) EncodedFieldType() byte              { return 't' }
func (termField) Analyze()                            {}
func (termField) Options() index.FieldIndexingOptions { return index.IndexField }
func (termField) NumPlainTextBytes() uint64           { return 0 }
func (termField) Size() int                           { return 0 }

// AnalyzedLength would be stored in every posting. The table holds the real one.
func (termField) AnalyzedLength() int { return 1 }

func (f termField) AnalyzedTokenFrequencies() index.TokenFrequencies {
	return index.TokenFrequencies(f)
}

func (p *Part) retain() {
	if p.file != nil {
		p.Segment.AddRef()
	}
}

// release unmaps a shard once its last user is done.
func (p *Part) release() {
	if p.file != nil {
		_ = p.Segment.DecRef() // nothing can be done about a failed unmap
	}
}

// StatesDecision reports whether d is a decision, or has a line that starts with the plain label, which is no section but means the same.
func (d *Document) StatesDecision() bool {
	const label = "decision:"
	for line := range strings.Lines(d.Text) {
		if len(line) > len(label) && strings.EqualFold(line[:len(label)], label) {
			return true
		}
	}
	return d.Decision
}
