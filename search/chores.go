package search

import (
	"slices"
	"sync"
)

// RequestStart is how many characters of a request the model reads. That bounds a hook's time.
const RequestStart = 240

// ChoreWords are said in requests of any kind. They count less, and a prompt that has no others has no subject.
const ChoreWords = `here before after instead new yes no ok okay sure thanks thank please hi hello good great fine sound look lgtm sorry wait stop
	continue proceed go ahead carry keep next again retry try now still first last rest all everything anything thing one other more else way yet
	run rerun test build compile lint linter format check fix fail failure error bug issue problem work wrong broken pass green
	commit push pull merge rebase branch pr open review diff change undo revert
	add write make update edit remove delete clean cleanup refactor rename simplify implement finish start done use need want let help
	explain show tell read summarize summary think see mean happen plan step code file function line comment doc readme typo project repo main master against git folder list conflict
	` + otherLanguages

// otherLanguages has the commonest small words of a request in German, Spanish, Portuguese, French and Italian. Among few turns, they would count as rare.
const otherLanguages = `der die das den dem ein eine einen und oder ist sind nicht ich du wir es zu von mit auf im für auch noch jetzt bitte kannst soll
	el la los las un una del de en y que por para con se lo al está puedes creo favor ya
	os um uma da na em não pode você com
	le les des une et est pas ne je tu nous pour dans sur avec peux ce
	il gli di che non per puoi è`

// ChoreTerms returns their terms, sorted.
var ChoreTerms = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(Terms(ChoreWords))) })

// SubjectTerms returns the Terms of a text that are not ChoreTerms.
func SubjectTerms(text string) []string {
	return slices.DeleteFunc(Terms(text), func(t string) bool {
		_, isChore := slices.BinarySearch(ChoreTerms(), t)
		return isChore
	})
}
