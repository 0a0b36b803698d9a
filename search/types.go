// Package search ranks the entries of a journal.
//
// The index is disposable. It is made of Bleve segments: immutable shards on disk,
// which any number of processes share, and a tail in each process's memory for the
// entries that no shard covers yet. Scores use the statistics of all of them
// together, so results do not depend on where an entry is held.
//
// With a sentence model installed, entries also get vectors, and are ranked by words and meaning together.
package search

import (
	"github.com/thinklog/thinklog/search/internal/hub"
	"github.com/thinklog/thinklog/search/internal/meaning"
	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/search/internal/retrieve"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// Each type is declared and documented in the package that works with it.
type (
	// Document is what the index knows of an entry.
	Document = shard.Document
	// Source calls a function with a consistent view of the journal.
	Source = shard.Source
	// Snapshot is the journal at one moment.
	Snapshot = shard.Snapshot
	// Loader returns the document of an entry.
	Loader = retrieve.Loader
	// Query asks for the documents that best match a text.
	Query = retrieve.Query
	// Hit is a document that matches a Query.
	Hit = retrieve.Hit
	// Score explains a hit's rank.
	Score = retrieve.Score
	// Fragment is a piece of a hit's excerpt.
	Fragment = retrieve.Fragment
	// Comparison asks for the documents that are like a text.
	Comparison = retrieve.Comparison
	// Alike is a document that may be on the matter of a text.
	Alike = retrieve.Alike
	// Correction is a document that may correct an earlier one.
	Correction = retrieve.Correction
	// Weights is what the trainer fits.
	Weights = rank.Weights
	// Model is one logistic regression among the Weights.
	Model[F any] = rank.Model[F]
	// HitFeatures is what is measured of a Hit.
	HitFeatures = rank.Hit
	// PairFeatures is what is measured of an Alike.
	PairFeatures = rank.Pair
	// CorrectionFeatures is what is measured of a Correction.
	CorrectionFeatures = rank.Correction
	// Meaning is the sentence model and its vectors.
	Meaning = meaning.Index
	// State is how far a journal has come.
	State = shard.State
	// Hub says how to reach the Hugging Face hub.
	Hub = hub.Client
	// ModelStatus describes the installed model.
	ModelStatus = meaning.Status
)
