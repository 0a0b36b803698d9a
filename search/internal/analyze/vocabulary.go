package analyze

// Vocabulary collects the words of the approximable tokens in many texts.
// It is faster than Tokens, since it stems nothing.
type Vocabulary struct{ analyzer analyzer }

// NewVocabulary returns an empty Vocabulary.
func NewVocabulary() *Vocabulary { return &Vocabulary{analyzer{spellings: map[string]struct{}{}}} }

// Add collects the words of text.
func (v *Vocabulary) Add(text string) { v.analyzer.run(text, func(*Token) {}) }

// Words returns the words collected so far.
func (v *Vocabulary) Words() map[string]bool {
	words := make(map[string]bool, len(v.analyzer.spellings))
	for spelling := range v.analyzer.spellings {
		word := normalize(spelling)
		t := (Token{Lexeme: Lexeme{Word: word, Stop: stopWords[word]}})
		if t.Approximable() {
			words[word] = true
		}
	}
	return words
}
