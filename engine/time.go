package engine

import (
	"time"

	"github.com/thinklog/thinklog/engine/internal/timestamp"
)

// ParseTime reads a date or a time as people and programs write it, Unix time included. One without a zone is UTC.
func ParseTime(text string) (time.Time, error) { return timestamp.Parse(text) }
