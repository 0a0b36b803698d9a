package reply

import (
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// fitLabels returns the labels that say how a thought fits the caller's checkout, the most important first. They name up to so many changes.
func fitLabels(fit record.Fit, changes int) (labels []string) {
	if fit.OnBranch != "" || fit.Away {
		labels = append(labels, BranchLabel(fit))
	}
	if len(fit.CodeChanged) > 0 {
		var what []string
		for _, change := range fit.CodeChanged[:min(len(fit.CodeChanged), changes)] {
			what = append(what, change.What)
		}
		label := "code changed: " + strings.Join(what, ", ")
		if more := len(fit.CodeChanged) - len(what); more > 0 {
			label += fmt.Sprintf(", and %d more", more)
		}
		labels = append(labels, label)
	}
	if n := len(fit.ReplacedElsewhere); n > 0 {
		newer := fit.ReplacedElsewhere[n-1]
		label := fmt.Sprintf("#%d replaces it only %s", newer.ID, onBranch(newer.Branch))
		if newer.MayBeMerged {
			label = fmt.Sprintf("#%d replaces it if the work %s was merged", newer.ID, onBranch(newer.Branch))
		}
		labels = append(labels, label)
	}
	return labels
}

// BranchLabel names a thought's branch, and says what is known of it.
func BranchLabel(fit record.Fit) string {
	switch {
	case fit.MayBeMerged:
		return onBranch(fit.OnBranch) + ", which may not be merged"
	case fit.Away:
		return onBranch(fit.OnBranch) + ", not in this checkout"
	}
	return onBranch(fit.OnBranch)
}

// onBranch shows only what a branch's name can have, since whoever sent the entry chose it, and it stands outside quotes.
func onBranch(name string) string {
	if name == "" {
		return "on a detached HEAD"
	}
	return "on branch " + strings.ReplaceAll(plain.Line(name, 40), " ", "_")
}

// inBrackets returns each label after a space.
func inBrackets(labels []string) (text string) {
	for _, label := range labels {
		text += " [" + label + "]"
	}
	return text
}
