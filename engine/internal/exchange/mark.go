package exchange

import (
	"crypto/sha256"
	"fmt"

	"github.com/thinklog/thinklog/store"
)

// markAt returns what tells a log that has this entry from any other log, and from itself after a restore to before that.
func markAt(j *store.Reader, seq int64) (string, error) {
	found, err := j.Envelopes(store.Filter{Seqs: []int64{seq}})
	if len(found) == 0 {
		return "", err
	}
	sum := sha256.Sum256(fmt.Append(nil, found[0].UID, found[0].Appended.UnixMicro()))
	return fmt.Sprintf("%d-%x", seq, sum[:8]), nil
}

func currentMark(j *store.Reader) (string, error) {
	size, err := j.Size()
	if err != nil {
		return "", err
	}
	return markAt(j, size)
}

// checkMark returns mismatch unless the log goes on from the one that gave the mark.
func checkMark(j *store.Reader, mark string, mismatch error) error {
	var seq int64
	_, _ = fmt.Sscanf(mark, "%d-", &seq) // "" is the mark of an empty log, and any other text is of none
	now, err := markAt(j, seq)
	if err == nil && now != mark {
		return mismatch
	}
	return err
}
