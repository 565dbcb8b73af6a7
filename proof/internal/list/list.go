// Package list has what package slices lacks: searches whose test can fail, and removing repeats without sorting.
package list

import "slices"

// Any reports whether the test holds for some item. It stops at the first that passes, or at the first error.
func Any[T any](items []T, test func(T) (bool, error)) (bool, error) {
	for _, item := range items {
		if holds, err := test(item); holds || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// All reports whether the test holds for every item. With an error it reports false.
func All[T any](items []T, test func(T) (bool, error)) (bool, error) {
	for _, item := range items {
		if holds, err := test(item); !holds || err != nil {
			return false, err
		}
	}
	return true, nil
}

// Distinct returns the items that are not zero, each once, in their first order.
func Distinct[T comparable](items []T) []T {
	const few = 16 // So many are compared with each other sooner than a map is made.
	var zero T
	if len(items) <= few {
		distinct := make([]T, 0, len(items))
		for _, item := range items {
			if item != zero && !slices.Contains(distinct, item) {
				distinct = append(distinct, item)
			}
		}
		return distinct
	}
	seen := make(map[T]bool, len(items)+1)
	seen[zero] = true
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
