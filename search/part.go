package search

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"

	"github.com/thinklog/thinklog/store"
)

func init() {
	// zapx sizes a new segment's buffer from the last one, plus room for a hundred
	// more documents, and the segment keeps that buffer. The tail has many tiny ones.
	zap.NewSegmentBufferNumResultsFactor = 0
}

// span is a range of entry numbers, both ends included.
type span struct{ first, last int64 }

func (s span) len() int64 { return s.last - s.first + 1 }

// part is a shard or a piece of the tail. It has one document for each entry of
// its span, in order, so document n is entry first+n.
type part struct {
	span
	table
	name    string // its span and fingerprint
	segment segment.Segment
	file    os.FileInfo // of a shard's postings as they were opened; nil in the tail
}

const (
	// field is the only field. Filters use keys in it, which no word can spell.
	field       = "t"
	projectKey  = "\x01"
	sessionKey  = "\x02"
	tagKey      = "\x03"
	decisionKey = "\x04"
	// repeatedKey marks a second copy of a term, which only the documents that hold it more than
	// once have. Decoding a count costs ten times what listing a document does, and most counts are 1.
	repeatedKey = "\x05"

	headingWeight = 3 // how many times a word in a heading counts
)

// newPart indexes docs, which lie within s, in memory.
func newPart(s span, docs []Document) (*part, error) {
	p := &part{span: s, table: table{rows: make([]row, s.len())}}
	analyzed := make([]index.Document, s.len())
	words := map[string]bool{}
	for i := range analyzed {
		d := document.NewDocument("")
		d.AddIDField() // segments insist on one; nothing reads it
		if len(docs) > 0 && docs[0].Seq == s.first+int64(i) {
			var terms termField
			terms, p.rows[i] = analyzeDocument(&docs[0], words)
			d.AddField(terms)
			docs = docs[1:]
		}
		analyzed[i] = d
	}
	p.words = joinWords(words)
	p.sum()
	var err error
	if p.segment, _, err = new(zap.ZapPlugin).New(analyzed); err != nil {
		return nil, fmt.Errorf("index entries %d to %d: %w", s.first, s.last, err)
	}
	return p, nil
}

// analyzeDocument also adds to words those of d that inexact matching may look for.
func analyzeDocument(d *Document, words map[string]bool) (termField, row) {
	expected := min(len(d.Text)/8, 1000) + 4
	terms := make(termField, expected)
	var spare []index.TokenFreq // allocated in blocks
	count := func(term string, n int) {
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
	length := uint32(0)
	analyze(d.searchable(), func(t *token) {
		if t.heading {
			count(t.term, headingWeight)
		} else {
			count(t.term, 1)
		}
		if !t.stop {
			length++
		}
		if t.approximable() {
			words[t.word] = true
		}
	})
	var repeated []string
	for term, f := range terms {
		if f.Frequency() > 1 {
			repeated = append(repeated, term)
		}
	}
	for _, term := range repeated {
		count(repeatedKey+term, terms[term].Frequency())
	}
	count(projectKey+d.Project, 1)
	count(sessionKey+d.Session, 1)
	for _, tag := range d.Tags {
		count(tagKey+strings.ToLower(tag), 1)
	}
	if d.Decision {
		count(decisionKey, 1)
	}
	return terms, row{
		time: d.Time.UnixMicro(), digest: store.Digest(d.Text), length: max(length, 1),
		project: shortID(d.Project), session: shortID(d.Session),
	}
}

// searchable returns the text, followed by the tags.
func (d *Document) searchable() string {
	if len(d.Tags) == 0 {
		return d.Text
	}
	return d.Text + "\n" + strings.Join(d.Tags, "\n")
}

// shortID stands for a project or session in ranking, where a collision would cost little. Filters use keys.
func shortID(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

// termField hands Bleve a field that is analyzed already.
type termField index.TokenFrequencies

func (termField) Name() string                        { return field }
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

func (p *part) retain() { p.segment.AddRef() }

// release unmaps a shard once its last user is done.
func (p *part) release() {
	if p.file != nil {
		_ = p.segment.DecRef() // nothing can be done about a failed unmap
	}
}
