// Package choice is a flag that takes one of a few words.
package choice

import (
	"errors"
	"slices"

	"github.com/stackgate/stackgate/internal/suggest"
)

// Value is the flag's pflag.Value.
type Value[T ~string] struct {
	chosen *T
	words  []string
}

// New makes a flag value that stores its word in chosen.
func New[T ~string](chosen *T, words ...T) *Value[T] {
	c := &Value[T]{chosen: chosen}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	return c
}

// Words lists the valid values.
func (c *Value[T]) Words() []string { return c.words }

// Set implements pflag.Value.
func (c *Value[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New(suggest.Hint(word, c.words))
	}
	*c.chosen = T(word)
	return nil
}

func (c *Value[T]) String() string { return string(*c.chosen) }

// Type implements pflag.Value.
func (*Value[T]) Type() string { return "string" }
