package formats

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store/lazy"
)

// maxOption is the most characters that can pass for the name of an option.
const maxOption = 200

// choice is the sentence that decides, taken apart. Both parts are the author's own words:
// matching against the listed options would read "drop Redis" as a vote for Redis.
type choice struct {
	option, reason string // either may be ""
	announced      bool   // the sentence says that it chooses
	whole          bool   // the decision says nothing more
}

var (
	// announcement opens a sentence that goes on to name the option.
	announcement = lazy.Regexp(`(?i)^(?:(?:so|therefore),? )?(?:(?:(?:i|we)(?: will|['’]ll)? )?(?:choose|chose|choosing|pick|picked|select|selected|go with|going with):? |` +
		`(?:the |my |our )?(?:chosen|selected|choice|decision|winner)(?: option| approach)?(?::| is) )`)
	verdict     = lazy.Regexp(`(?i)^(.+?) (?:wins|is chosen|is the winner)(?:$|[:,] | because )`)
	hedge       = lazy.Regexp(`(?i)^(?:if|unless|not|no|none|neither|nothing|between|whether|which|whichever)\b`)
	because     = lazy.Regexp(`(?i),? because `)
	sentenceEnd = lazy.Regexp(`[.!?] +\p{Lu}|[。！？]`)
)

// choice takes the first sentence of a Decision section. In a free evaluation it takes
// the one sentence that announces a choice, and nothing if there are several.
func (d *decision) choice() choice {
	list, simple := sentences(d.outcome)
	var found []choice
	for i, s := range list {
		c := choice{option: s, whole: simple && len(list) == 1}
		at := because().FindStringIndex(s)
		if at != nil {
			c.option, c.reason = s[:at[0]], s[at[1]:]
		}
		opening := announcement().FindString(c.option)
		c.option = c.option[len(opening):]
		won := verdict().FindStringSubmatch(c.option)
		if won != nil {
			c.option, c.whole = won[1], false
		}
		c.announced = opening != "" || won != nil
		inner, isQuoted := strings.CutPrefix(c.option, `"`)
		if isQuoted && strings.Index(inner, `"`) == len(inner)-1 {
			c.option = strings.TrimSuffix(inner, `"`)
		}
		if d.stated && i == 0 {
			found = []choice{c}
			break
		}
		if c.announced && !hedge().MatchString(c.option) {
			found = append(found, c)
		}
	}
	if len(found) != 1 || found[0].option == "" || plain.Len(found[0].option) > maxOption {
		return choice{}
	}
	return found[0]
}

var (
	// aside starts the part of a decision that speaks of the other options.
	aside = lazy.Regexp(`(?i),? (?:because|since|as|instead of|rather than|over|not|and not|unlike|without) |[;:(—]`)
	// adoption opens a sentence that takes what it goes on to name. Any other may name an option in order to refuse it.
	adoption = lazy.Regexp(`(?i)^(?:(?:i|we)(?: will|['’]ll)? )?(?:use|keep|add|adopt|take|(?:stay|stick) with|(?:switch|move) to) `)
	doubt    = lazy.Regexp(`(?i)\b(?:no|never|neither|out|off|only|until|for now)\b`)
	lettered = lazy.Regexp(`^(?:(?i:option|approach|alternative) )?\(?([A-F1-6])\)?$`)
)

// chosenOption returns the index of the option that a decision chooses, or -1 unless that is plain.
// To call the chosen option rejected would mislead, so it must be announced, adopted, or named with no other word.
func chosenOption(options []thought.Option, d *decision) int {
	c := d.choice()
	words := aside().Split(c.option, 2)[0]
	letter := lettered().FindStringSubmatch(words)
	if letter != nil {
		i := strings.Index("abcdef123456", strings.ToLower(letter[1])) % 6
		if i < len(options) {
			return i
		}
	}
	terms, chosen, most := search.Terms(words), -1, 0
	for i, o := range options {
		name := search.Terms(o.Name)
		size := len(name)
		shared := len(slices.DeleteFunc(name, func(term string) bool { return !slices.Contains(terms, term) }))
		if shared > most && 2*shared > size {
			chosen = i
		} else if shared >= most {
			chosen = -1
		}
		most = max(most, shared)
	}
	onlyName := most == len(terms)
	if doubt().MatchString(words) || !c.announced && !adoption().MatchString(words) && !onlyName {
		return -1
	}
	return chosen
}

// sentence returns the line with which MADR opens the outcome.
func (c choice) sentence() string {
	switch {
	case c.option == "":
		return "Chosen option: not recorded by name."
	case c.reason == "":
		return `Chosen option: "` + lineMarkdown(c.option) + `".`
	}
	return `Chosen option: "` + lineMarkdown(c.option) + `", because ` + lineMarkdown(c.reason) + "."
}

// sentences returns the prose of text without markup and full stops. Headings, tables and
// code are left out. simple reports that text is one paragraph without links, so nothing was left out.
func sentences(text string) (list []string, simple bool) {
	src, root := parseText(text)
	add := func(sentence string) {
		sentence = withoutFullStop(strings.TrimSpace(sentence))
		if sentence != "" {
			list = append(list, sentence)
		}
	}
	walk(root, func(n ast.Node) {
		_, isProse := n.AttributeString(wasParagraph)
		if !isProse && n.Kind() != ast.KindParagraph && n.Kind() != ast.KindTextBlock {
			return
		}
		prose, start := src.flat(n), 0
		for _, at := range sentenceEnd().FindAllStringIndex(prose, -1) {
			end := at[1]
			if prose[at[0]] < utf8.RuneSelf { // The match took in the next sentence's capital.
				end = at[0] + 1
			}
			if prose[at[0]] == '.' && abbreviated(prose[start:at[0]]) {
				continue
			}
			add(prose[start:end])
			start = end
		}
		add(prose[start:])
	})
	return list, root.ChildCount() == 1 && root.FirstChild().Kind() == ast.KindParagraph && !strings.Contains(text, "](")
}

// withoutFullStop spares the dots of "go test ./..." and "git add .".
func withoutFullStop(sentence string) string {
	rest := strings.TrimSuffix(strings.TrimSuffix(sentence, "。"), ".")
	if rest == "" || strings.ContainsAny(rest[len(rest)-1:], ` ./\`) {
		return sentence
	}
	return rest
}

// abbreviated reports whether a full stop after text would belong to its last word.
func abbreviated(text string) bool {
	switch strings.ToLower(text[strings.LastIndexAny(text, " (")+1:]) {
	case "e.g", "i.e", "vs", "cf":
		return true
	}
	return false
}
