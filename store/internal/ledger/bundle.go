package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/mod/sumdb/tlog"
)

const bundleFormat = 1

// Bundle is one trace with the proof that it is in a log. It repeats nothing
// outside what the proofs cover, so there is nothing to change unnoticed.
type Bundle struct {
	Format     int      `json:"thinklog_bundle"`
	Checkpoint string   `json:"checkpoint"`
	Entries    []Proven `json:"entries"`
	Tombstones []Proven `json:"tombstones,omitempty"` // of the erased entries, without bodies
}

// Proven is an entry as it is stored, with its path to the root of the tree.
type Proven struct {
	Envelope []byte           `json:"envelope"`
	Salt     []byte           `json:"salt,omitempty"`
	Body     string           `json:"body,omitempty"`
	Proof    tlog.RecordProof `json:"proof"`
}

// ParseBundle decodes a bundle, and checks none of its proofs.
func ParseBundle(data []byte) (b Bundle, err error) {
	if err := json.Unmarshal(data, &b); err != nil || b.Format < 1 || len(b.Entries) == 0 {
		return b, errors.New("not a bundle, or cut short: make one with `thinklog export ID --format bundle`")
	}
	if b.Format > bundleFormat {
		return b, fmt.Errorf("the bundle has format %d and this release reads %d: upgrade thinklog", b.Format, bundleFormat)
	}
	return b, nil
}

// BundleWriter writes the JSON of a Bundle one entry at a time.
type BundleWriter struct {
	w io.Writer
	// pending is what comes before the next entry.
	pending string
}

// NewBundleWriter starts a bundle. It writes nothing before the first entry.
func NewBundleWriter(w io.Writer, checkpoint string) *BundleWriter {
	quoted, _ := json.Marshal(checkpoint) // a string always encodes
	return &BundleWriter{w, fmt.Sprintf("{\n \"thinklog_bundle\": %d,\n \"checkpoint\": %s,\n \"entries\": [", bundleFormat, quoted)}
}

// Add writes the next entry, or after StartTombstones, the next tombstone.
func (b *BundleWriter) Add(p Proven) error {
	encoded, err := json.MarshalIndent(p, "  ", " ")
	if err == nil {
		_, err = fmt.Fprintf(b.w, "%s\n  %s", b.pending, encoded)
	}
	b.pending = ","
	return err
}

// StartTombstones ends the list of entries.
func (b *BundleWriter) StartTombstones() { b.pending = "\n ],\n \"tombstones\": [" }

// Close ends a bundle that has at least one entry.
func (b *BundleWriter) Close() error {
	_, err := io.WriteString(b.w, "\n ]\n}\n")
	return err
}
