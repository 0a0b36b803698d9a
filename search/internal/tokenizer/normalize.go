package tokenizer

import (
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// normalizer is one step in normalizing a text.
type normalizer struct {
	Kind     normalizerKind
	Old, New string `json:",omitempty"` // for replace and replaceSpaceRuns
}

type normalizerKind string

const (
	clean            normalizerKind = "clean"
	spaceIdeographs  normalizerKind = "space ideographs"
	removeAccents    normalizerKind = "remove accents"
	removeMarks      normalizerKind = "StripAccents"
	lowercase        normalizerKind = "Lowercase"
	nfc              normalizerKind = "NFC"
	nfd              normalizerKind = "NFD"
	nfkc             normalizerKind = "NFKC"
	nfkd             normalizerKind = "NFKD"
	trimLeft         normalizerKind = "trim left"
	trimRight        normalizerKind = "trim right"
	replace          normalizerKind = "Replace"
	replaceSpaceRuns normalizerKind = "replace space runs"
	precompiled      normalizerKind = "Precompiled"
)

// checkNormalizers refuses steps that together could multiply the length of a text many times over.
func checkNormalizers(steps []normalizer) error {
	const maxGrowth = 8
	if len(steps) > maxSteps {
		return unsupported("a normalizer of more than %d steps", maxSteps)
	}
	growth := 1
	for i, step := range steps {
		if step.Kind == replace || step.Kind == replaceSpaceRuns {
			if step.Old == "" {
				return errors.New("a Replace normalizer has an empty pattern")
			}
			growth *= max(1, (len(step.New)+len(step.Old)-1)/len(step.Old))
			if growth > maxGrowth {
				return unsupported("a Replace normalizer that makes a text more than %d times as long", maxGrowth)
			}
			continue
		}
		for _, earlier := range steps[:i] {
			if earlier.Kind == step.Kind && step.canLengthen() {
				return unsupported("a second %s normalizer", step.Kind)
			}
		}
	}
	return nil
}

func (n normalizer) canLengthen() bool {
	switch n.Kind {
	case clean, removeMarks, lowercase, trimLeft, trimRight:
		return false
	default:
		return true
	}
}

func normalize(steps []normalizer, chars charsmap, text string) string {
	for _, step := range steps {
		text = step.apply(chars, text)
	}
	return text
}

func (n normalizer) apply(chars charsmap, text string) string {
	switch n.Kind {
	case clean:
		return strings.Map(cleanChar, text)
	case spaceIdeographs:
		return withSpacedIdeographs(text)
	case removeAccents:
		return without(isAccent, norm.NFD.String(text))
	case removeMarks:
		return without(unicode.IsMark, text)
	case lowercase:
		// The dotted capital I is the one character whose lower case is two characters.
		return strings.ToLower(strings.ReplaceAll(text, "\u0130", "i\u0307"))
	case nfc:
		return norm.NFC.String(text)
	case nfd:
		return norm.NFD.String(text)
	case nfkc:
		return norm.NFKC.String(text)
	case nfkd:
		return norm.NFKD.String(text)
	case trimLeft:
		return strings.TrimLeftFunc(text, unicode.IsSpace)
	case trimRight:
		return strings.TrimRightFunc(text, unicode.IsSpace)
	case replace:
		return strings.ReplaceAll(text, n.Old, n.New)
	case replaceSpaceRuns:
		return withSpaceRunsReplaced(text, n.New)
	case precompiled:
		return chars.apply(text)
	}
	return text
}

func cleanChar(r rune) rune {
	switch {
	case isInvisible(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

func without(unwanted func(rune) bool, text string) string {
	return strings.Map(func(r rune) rune {
		if unwanted(r) {
			return -1
		}
		return r
	}, text)
}

func withSpacedIdeographs(text string) string {
	if !strings.ContainsFunc(text, isIdeograph) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) * 5 / 3)
	for _, r := range text {
		if isIdeograph(r) {
			out.WriteByte(' ')
			out.WriteRune(r)
			out.WriteByte(' ')
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// withSpaceRunsReplaced replaces each run of two or more spaces.
func withSpaceRunsReplaced(text, replacement string) string {
	if !strings.Contains(text, "  ") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, "  ")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString(replacement)
		text = strings.TrimLeft(after, " ")
	}
}
