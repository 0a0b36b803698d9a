package eval

import (
	"hash/crc32"
	"os"
	"regexp"
)

// taskID finds the piece of work in an id, SOURCE:TASK:STEP or SOURCE:DOCUMENT#SECTION.
// Several agents, and several numbered runs of one, may have worked on the same task.
var taskID = regexp.MustCompile(`^[^:]*:(?:experiment_\d+_)?([^:#]*).*`)

// ReadRealThoughts reads the set thoughts in the benchmark's data folder, in two halves. Each task or document is a session, and falls wholly on one side.
func ReadRealThoughts(folder string) (past, probes []Item, err error) {
	docs, err := ReadLines[Item](os.DirFS(folder), "thoughts/corpus.jsonl")
	for _, d := range docs {
		d.Session = taskID.ReplaceAllString(d.ID, "$1")
		if crc32.ChecksumIEEE([]byte(d.Session))%2 == 0 {
			past = append(past, d)
		} else {
			probes = append(probes, d)
		}
	}
	return past, probes, err
}
