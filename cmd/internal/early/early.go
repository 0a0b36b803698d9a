// Package early keeps the garbage collector quiet while the program starts. Most runs are hooks, which end before collecting could pay.
//
// It imports so little that it is initialised before most other packages, whose own start would otherwise set off a collection.
package early

import (
	"runtime/debug"
	"time"
)

func init() {
	percent := debug.SetGCPercent(800)
	time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(percent) })
}
