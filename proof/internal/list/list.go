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
	var zero T
	seen := map[T]bool{zero: true}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
