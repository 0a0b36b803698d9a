package analyze

import "strings"

// stopWords are left out of a query unless it has nothing else.
var stopWords = wordSet(`a about am an and are as at be been being but by can could did do does
	for from had has have he her him his how i if im in into is it its ive me my of on or our she should so
	than that the their them then there these they this those to us was we were what when where which who whom why
	will with would you your`)

// irregular maps the forms of common verbs that no stemmer can reach to their
// base, so that "what did we choose?" finds "we chose". Forms that are also
// other words, such as "left" and "bit", are not here.
var irregular = func() map[string]string {
	forms := map[string]string{}
	for verb := range strings.SplitSeq(`become became,begin began begun,break broke broken,bring brought,build built,
		buy bought,catch caught,choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,
		fall fell fallen,feel felt,find found,fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,
		give gave given,go went gone,grow grew grown,hang hung,hear heard,hide hid hidden,hold held,keep kept,
		know knew known,lead led,lose lost,make made,mean meant,meet met,override overrode overridden,
		overwrite overwrote overwritten,pay paid,rebuild rebuilt,rewrite rewrote rewritten,run ran,say said,see saw seen,
		sell sold,send sent,show shown,sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,
		take took taken,teach taught,tell told,think thought,throw threw thrown,understand understood,undo undid undone,
		wake woke,win won,write wrote written`, ",") {
		words := strings.Fields(verb)
		for _, form := range words[1:] {
			forms[form] = words[0]
		}
	}
	return forms
}()

func baseForm(word string) string {
	if base, ok := irregular[word]; ok {
		return base
	}
	// The stemmer takes no plural off a word without vowels, such as PDFs.
	if len(word) > 3 && !strings.ContainsAny(word, "aeiouy") && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// commonTerms are the stems of words that any reasoning about code may contain. A query
// can search for them, but sharing them does not make two thoughts alike.
var commonTerms = termSet(`problem constraint option decision verification approach analysis context
	solution summary step next first second last one two three new old same other another more most less least
	all any each every both some no not nor dont doesnt isnt cant cannot wont only also just still already again now
	here very much many such because since while until after before between through without within over under up down out off
	must may might need want use make get take give go come keep let try see look find know think seem mean say show
	work run add check test pass confirm verify ensure choose decide pick change fix issue case way thing like well
	good better best simple easy instead however therefore otherwise whether either rather able possible
	code file function method line call current exist follow provide base`)

func termSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[NewLexeme(word).Term] = true
	}
	return set
}

// framingTerms shape a question without saying what it is about, as in "why not Celery" and "do we still use Redis".
var framingTerms = termSet(`not no nor never dont doesnt didnt isnt arent wasnt cant cannot wont
	still already again ever yet now currently anymore any anything something here just really actually please ok okay
	use decide happen vs versus instead`)

// Framing reports whether the token only shapes a question.
func (t *Token) Framing() bool { return t.Form == Plain && framingTerms[t.Term] }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
